/// @file
/// Keeps sampling within a share of the run time, however long one sample takes.
#pragma once

#include <mpitap/module.hpp>

#include <mutex>

namespace mpitap {

/// For observers that sample. Its ticks are those of Enter::at, so the module needs the clock.
class Budget {
public:
    /// Sampling may take `percent` of the time, from 1 to 100.
    Budget(const Host& host, std::int64_t percent) : host_(host), slowdown_(100 / percent) {}

    /// When the next sample is due, for Gates::enter_from.
    const Gates::Limit* due() const { return &due_; }

    /// Runs `sample` if it is due and no other thread is sampling. Returns whether it did.
    bool spend(std::int64_t at, std::mutex& mutex, auto sample) {
        if (at < due_.load(std::memory_order_relaxed))
            return false;
        const std::unique_lock lock(mutex, std::try_to_lock);
        const std::int64_t due = due_;
        if (!lock || at < due)
            return false;
        sample();
        const std::int64_t cost = host_.now() - at + way_here;
        // A sample that was interrupted, or had something to set up, must not cost the next ones.
        const std::int64_t charged = std::min(cost, 4 * last_cost_ + way_here);
        last_cost_ = charged;
        due_ = std::max(due, at - saved_up) + charged * slowdown_;
        return true;
    }

private:
    // In ticks, which are 0.3 to 1 ns.
    static constexpr std::int64_t way_here = 200;
    /// Time without samples is credit, up to this much: a queue fills while the program is
    /// elsewhere, and then only a few samples in a row catch its peak.
    static constexpr std::int64_t saved_up = 50'000'000;

    const Host& host_;
    std::int64_t slowdown_;
    std::int64_t last_cost_ = 10'000;
    Gates::Limit due_ = 0;
};

} // namespace mpitap
