// A function of time that is straight between knots.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mpitap::store {

struct Point {
    double x, y;
};

class Polyline {
public:
    Polyline() = default;
    /// `knots` are in order of x. Beyond them it goes on at `slope`.
    Polyline(std::vector<Point> knots, double slope) : knots_(std::move(knots)), slope_(slope) {}

    double operator()(double x) const {
        const auto after = std::partition_point(knots_.begin() + 1, knots_.end(),
                                                [&](const Point& knot) { return knot.x <= x; });
        const Point& before = after[-1];
        const bool between = after != knots_.end() && x >= before.x;
        return before.y +
               (x - before.x) * (between ? (after->y - before.y) / (after->x - before.x) : slope_);
    }

private:
    std::vector<Point> knots_{{0, 0}};
    double slope_ = 0;
};

/// From one clock's ticks to the run's nanoseconds.
struct TimeMap {
    /// By the host's wall clock alone.
    double uncorrected(std::int64_t ticks) const {
        return start + span(static_cast<std::int64_t>(static_cast<std::uint64_t>(ticks) -
                                                      static_cast<std::uint64_t>(start_ticks)));
    }
    double span(std::int64_t ticks) const {
        return static_cast<double>(ticks) * nanoseconds_per_tick;
    }

    std::int64_t operator()(std::int64_t ticks) const {
        constexpr double farthest = 1e18; // Leaves room for differences, in a damaged log.
        const double time = uncorrected(ticks);
        return static_cast<std::int64_t>(
            std::clamp(time + (corrected ? correction(time) : 0) - origin, -farthest, farthest));
    }

    std::int64_t start_ticks = 0;
    double start = 0;
    double nanoseconds_per_tick = 1;
    bool corrected = false;
    Polyline correction{};
    double origin = 0;
};

} // namespace mpitap::store
