#include "framework/runtime/call_site.hpp"

namespace mpitap::runtime {
namespace {

using Word = std::uint64_t;

const Gates::Limit always = std::numeric_limits<std::int64_t>::min();

/// Observers that are a counter and nothing more, for when the inline place is taken.
struct EntryCounter {
    void on(const Enter& /*event*/) { ++count; }
    std::int64_t count;
};
struct ArrivalCounter {
    void on(const Arrival& event) { bytes += event.bytes; }
    std::int64_t bytes;
};

/// Passes on as many words as any event has; a handler ignores those beyond its own.
template <class Subscribers>
void fan_out(void* subscribers, Word a, Word b, Word c, Word d, Word e) {
    using Widest = void (*)(void*, Word, Word, Word, Word, Word);
    for (auto& [hook, module] : *static_cast<Subscribers*>(subscribers)) {
        try {
            reinterpret_cast<Widest>(hook.handler)(hook.observer, a, b, c, d, e);
        } catch (...) {
            hook.handler = [] {};
            report_failure(*module);
        }
    }
}

} // namespace

const Gates::Limit CallSite::never = std::numeric_limits<std::int64_t>::max();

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
        observe(reinterpret_cast<EntryCounter&>(counter));
}

void CallSite::count_arrivals(std::int64_t& bytes) {
    if (arrivals_ == &uncounted_)
        arrivals_ = &bytes;
    else
        observe(reinterpret_cast<ArrivalCounter&>(bytes));
}

bool CallSite::bind_direct(void* observer, const std::type_info& type) {
    [[maybe_unused]] const auto bind = [&]<class Observer>(Observer*& place) {
        if (type != typeid(Observer) || (place != nullptr && place != observer))
            return false;
        place = static_cast<Observer*>(observer);
        direct_owners_.emplace_back(observer, subscribing_);
        return true;
    };
    return std::apply([&](auto&... place) { return (bind(place) || ...); }, direct_);
}

void CallSite::drop_direct(const void* observer) noexcept {
    std::apply([&](auto&... place) { ((place = place == observer ? nullptr : place), ...); },
               direct_);
    report_failure(*std::ranges::find_if(direct_owners_, [&](auto& owner) {
                        return owner.first == observer;
                    })->second);
}

void CallSite::subscribe(std::size_t event, detail::Handler handler, void* observer,
                         const std::type_info& type, const Gates& gates) {
    completion_is_observed_ |= event == Events::index<Receive> || event == Events::index<Arrival>;
    if (!is_gated(event) && bind_direct(observer, type))
        return;
    Subscribers& subscribers = subscribers_[event];
    subscribers.push_back({{handler, observer}, subscribing_});
    const bool alone = subscribers.size() == 1;
    const bool second = event < second_hooks && subscribers.size() == 2;
    if (event < second_hooks)
        second_[event] = second ? Hook{handler, observer} : Hook{};
    if (!second)
        hooks_[event] =
            alone ? Hook{handler, observer}
                  : Hook{reinterpret_cast<detail::Handler>(&fan_out<Subscribers>), &subscribers};
    if (event == Events::index<Enter>)
        enter_from_ = alone && gates.enter_from != nullptr ? gates.enter_from : &always;
    if (event == Events::index<Post>)
        post_from_ = alone && gates.post_from != nullptr ? gates.post_from : &always;
}

void CallSite::drop_subscriber(std::size_t event, std::size_t subscriber) noexcept {
    (subscriber == 0 ? hooks_[event] : second_[event]).handler = [] {};
    report_failure(*subscribers_[event][subscriber].module);
}

} // namespace mpitap::runtime
