// A site with its subscribers, laid out for the wrappers.
#pragma once

#include "direct.hpp"
#include "framework/runtime/current_call.hpp"

#include <mpitap/clock.hpp>
#include <mpitap/module.hpp>

namespace mpitap::runtime {

/// A selected module. Once it has thrown, it is shown no new site.
struct RunningModule {
    std::string name;
    std::unique_ptr<Module> module{};
    Kinds kinds{};
    std::atomic<bool> failed = false;
};

/// Tells the user of the exception being handled, and marks `module` as failed.
void report_failure(RunningModule& module) noexcept;

/// The observers of the modules in --enable-mca-direct, which are called by their types.
using DirectObservers = decltype(std::tuple_cat(MPITAP_DIRECT_OBSERVERS));

class alignas(64) CallSite final : public Site {
public:
    CallSite() = default;
    CallSite(const CallSite&) = delete;
    CallSite& operator=(const CallSite&) = delete;

    template <class Event>
    bool wants() const {
        bool wanted = hooks_[Events::index<Event>].handler != nullptr;
        for_each_direct<Event>([&](const auto* observer) { wanted |= observer != nullptr; });
        return wanted;
    }

    template <class Event>
    [[gnu::always_inline]] void emit(const Event& event) {
        for_each_direct<Event>([&](auto* observer) __attribute__((always_inline)) {
            try {
                if (observer != nullptr) [[likely]]
                    observer->on(event);
            } catch (...) {
                drop_direct(observer);
            }
        });
        if constexpr (Events::index<Event> < second_hooks)
            call(second_[Events::index<Event>], event, 1);
        call(hooks_[Events::index<Event>], event, 0);
    }

    void count_entry() { ++*entries_; }
    void count_arrival(std::int64_t bytes) { *arrivals_ += bytes; }
    /// Whether the end of a request that was started here takes more than count_arrival().
    bool completion_is_observed() const { return completion_is_observed_; }

    bool enter_is_due(std::int64_t ticks) const {
        return ticks >= enter_from_->load(std::memory_order_relaxed);
    }
    bool post_is_due(std::int64_t depth) const {
        return depth >= post_from_->load(std::memory_order_relaxed);
    }

    void show_to(RunningModule& module);
    void count_entries(std::int64_t& counter) override;
    void count_arrivals(std::int64_t& bytes) override;

    void* next = nullptr;       ///< The function to call on.
    CurrentCall* now = nullptr; ///< Its thread's.
    Ticker read_clock{};

private:
    struct Hook {
        detail::Handler handler = nullptr;
        void* observer = nullptr;
    };
    struct Subscriber {
        Hook hook;
        RunningModule* module;
    };
    using Subscribers = std::vector<Subscriber>;

    /// The first events are so often observed by two modules that a loop is worth avoiding.
    static constexpr std::size_t second_hooks = Events::index<Send> + 1;

    template <class Event>
    [[gnu::always_inline]] void call(const Hook& hook, const Event& event, std::size_t subscriber) {
        if (hook.handler == nullptr)
            return;
        try {
            detail::Packed<Event>::send(hook.handler, hook.observer, event);
        } catch (...) {
            drop_subscriber(Events::index<Event>, subscriber);
        }
    }

    /// Few of these pass their gates, so they always go through hooks.
    static constexpr bool is_gated(std::size_t event) {
        return event == Events::index<Enter> || event == Events::index<Post>;
    }

    template <class Event>
    [[gnu::always_inline]] void for_each_direct(auto visit) const {
        const auto if_it_observes = [&](auto* observer) __attribute__((always_inline)) {
            if constexpr (!is_gated(Events::index<Event>) &&
                          requires(const Event& event) { observer->on(event); })
                visit(observer);
        };
        [&]<std::size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
            (if_it_observes(std::get<Index>(direct_)), ...);
        }(std::make_index_sequence<std::tuple_size_v<DirectObservers>>{});
        (void)if_it_observes;
    }

    void subscribe(std::size_t event, detail::Handler handler, void* observer,
                   const std::type_info& type, const Gates& gates) override;
    bool bind_direct(void* observer, const std::type_info& type);
    void drop_direct(const void* observer) noexcept;
    void drop_subscriber(std::size_t event, std::size_t subscriber) noexcept;

    static const Gates::Limit never;
    std::int64_t* entries_ = &uncounted_;
    std::int64_t* arrivals_ = &uncounted_;
    const Gates::Limit* enter_from_ = &never;
    const Gates::Limit* post_from_ = &never;
    bool completion_is_observed_ = false;
    [[no_unique_address]] DirectObservers direct_{};
    std::array<Hook, second_hooks> second_{};
    std::array<Hook, Events::size> hooks_{};
    std::int64_t uncounted_ = 0;
    RunningModule* subscribing_ = nullptr;
    std::array<Subscribers, Events::size> subscribers_;
    std::vector<std::pair<const void*, RunningModule*>> direct_owners_;

public:
    std::uint64_t key = 0;       ///< Last, as the wrappers seldom read it.
    void* destination = nullptr; ///< What `next` is, unless the adapter has put something between.
    std::uint32_t object = 0;    ///< The record of the binary that the call is in.
};

} // namespace mpitap::runtime
