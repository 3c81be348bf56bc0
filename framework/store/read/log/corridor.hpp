// The course of a clock's error, from bounds on it.
#pragma once

#include "framework/store/read/log/time_map.hpp"

#include <optional>

namespace mpitap::store {

/// In nanoseconds: at time x, the correction is at least, or at most, y.
struct Corridor {
    std::vector<Point> lower, upper;
    double duration = 0; ///< Of the run.
};

struct Course {
    Polyline correction;
    /// How far off it typically could be; nothing without bounds on both sides.
    std::optional<double> uncertainty;
};

/// The straight line through the middle if there is one, bent where the bounds demand it. Where
/// they are far apart, it stays near zero.
Course course_through(const Corridor& corridor);

/// Sorts them. A line that passes below their lower convex hull passes below them all.
void keep_lower_hull(std::vector<Point>& points);

} // namespace mpitap::store
