// A site with its subscribers, laid out for the wrappers.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::runtime {

/// A selected module. Once it has thrown, it is shown no new site.
struct RunningModule {
    std::string name;
    std::unique_ptr<Module> module{};
    Kinds kinds{};
    bool failed = false;
};

/// Tells the user of the exception being handled, and marks `module` as failed.
void report_failure(RunningModule& module) noexcept;

class CallSite final : public Site {
public:
    struct Hook {
        Handler handler = nullptr;
        void* observer = nullptr;
    };

    CallSite() = default;
    CallSite(const CallSite&) = delete;
    CallSite& operator=(const CallSite&) = delete;

    template <class Event>
    bool wants() const {
        return hooks_[Events::index<Event>].handler != nullptr;
    }

    template <class Event>
    [[gnu::always_inline]] void emit(const Event& event) {
        const Hook& hook = hooks_[Events::index<Event>];
        if (hook.handler != nullptr) {
            try {
                hook.handler(hook.observer, &event);
            } catch (...) {
                drop_only_subscriber(Events::index<Event>);
            }
        }
    }

    void count_entry() { ++*entries_; }

    void show_to(RunningModule& module);
    void count_entries(std::int64_t& counter) override;

    void* next = nullptr; ///< The function to call on.
    std::uint64_t key = 0;

private:
    struct Subscriber {
        Hook hook;
        RunningModule* module;
    };
    using Subscribers = std::vector<Subscriber>;

    void subscribe(std::size_t event, Handler handler, void* observer) override;
    static void fan_out(void* subscribers, const void* event);
    void drop_only_subscriber(std::size_t event) noexcept;

    std::int64_t* entries_ = &uncounted_;
    std::array<Hook, Events::size> hooks_{};
    std::int64_t uncounted_ = 0;
    RunningModule* subscribing_ = nullptr;
    std::array<Subscribers, Events::size> subscribers_;
};

} // namespace mpitap::runtime
