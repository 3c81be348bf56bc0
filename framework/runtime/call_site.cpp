#include "framework/runtime/call_site.hpp"

namespace mpitap::runtime {

void CallSite::show_to(RunningModule& module) {
    subscribing_ = &module;
    try {
        module.module->watch(*this);
    } catch (...) {
        report_failure(module);
    }
}

void CallSite::count_entries(std::int64_t& counter) {
    if (entries_ == &uncounted_)
        entries_ = &counter;
    else
        subscribe(
            Events::index<Enter>,
            [](void* count, const void*) { ++*static_cast<std::int64_t*>(count); }, &counter);
}

void CallSite::subscribe(std::size_t event, Handler handler, void* observer) {
    Subscribers& subscribers = subscribers_[event];
    subscribers.push_back({{handler, observer}, subscribing_});
    // One subscriber, the usual case, is called with no loop.
    hooks_[event] = subscribers.size() == 1 ? Hook{handler, observer} : Hook{fan_out, &subscribers};
}

void CallSite::fan_out(void* subscribers, const void* event) {
    for (auto& [hook, module] : *static_cast<Subscribers*>(subscribers)) {
        try {
            hook.handler(hook.observer, event);
        } catch (...) {
            hook.handler = [](void*, const void*) {};
            report_failure(*module);
        }
    }
}

void CallSite::drop_only_subscriber(std::size_t event) noexcept {
    hooks_[event] = {};
    report_failure(*subscribers_[event].front().module);
}

} // namespace mpitap::runtime
