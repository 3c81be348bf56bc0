// Brings the hosts' clocks into line, from what must have happened before what.
#pragma once

#include "framework/store/read/log/corridor.hpp"

#include <map>

namespace mpitap::store {

/// Times are uncorrected nanoseconds. Memory does not grow with the number of constraints.
class ClockFit {
public:
    ClockFit(std::size_t clocks, double duration) : clocks_(clocks), duration_(duration) {}

    /// What clock `first` saw at `earlier` happened before what clock `second` saw at `later`.
    void add(std::size_t first, double earlier, std::size_t second, double later);

    /// One for each clock, relative to clock 0.
    std::vector<Course> solve() const;

private:
    /// For each period, the tightest of the points (earlier, later - earlier).
    using Periods = std::map<double, std::vector<Point>>;

    Corridor corridor_for(std::size_t clock, const std::vector<std::size_t>& others,
                          const std::vector<std::optional<Course>>& courses) const;

    std::size_t clocks_;
    double duration_;
    std::map<std::pair<std::size_t, std::size_t>, Periods> constraints_;
};

} // namespace mpitap::store
