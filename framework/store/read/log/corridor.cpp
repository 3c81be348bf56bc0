#include "framework/store/read/log/corridor.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace mpitap::store {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// More than any network's latency. There is no gain in keeping further from a bound than this.
constexpr double ample_margin = 100'000;
/// Far beyond any real clock's drift, and it keeps corrected time from running backwards.
constexpr double steepest = 0.02;

struct Bound : Point {
    double side; ///< 1 for an upper bound, -1 for a lower.

    /// Negative if `value` is on the wrong side.
    double slack(double value) const { return side * (y - value); }
};
using Bounds = std::span<const Bound>;

/// The range of offsets that a line of this slope may have at x = 0.
std::pair<double, double> room_for(Bounds bounds, double slope) {
    double least = -infinity, most = infinity;
    for (const Bound& bound : bounds)
        if (bound.side > 0)
            most = std::min(most, bound.y - slope * bound.x);
        else
            least = std::max(least, bound.y - slope * bound.x);
    return {least, most};
}

double margin_of(Bounds bounds, double slope) {
    const auto [least, most] = room_for(bounds, slope);
    return std::min((most - least) / 2, ample_margin);
}

/// The margin is concave in the slope. Of slopes that are about as good, the flattest wins.
double best_slope(Bounds bounds) {
    const double penalty = (bounds.back().x - bounds.front().x) / 1000 + 1e6;
    const auto merit = [&](double slope) {
        return margin_of(bounds, slope) - penalty * std::abs(slope);
    };
    double low = -steepest, high = steepest;
    while (high - low > 1e-13)
        if (const double third = (high - low) / 3; merit(low + third) < merit(high - third))
            low += third;
        else
            high -= third;
    return (low + high) / 2;
}

/// Half the least distance between neighbouring bounds of opposite sides: about the latency.
double local_margin(Bounds bounds, double slope) {
    double least = ample_margin;
    for (std::size_t i = 1; i < bounds.size(); ++i) {
        const Bound &before = bounds[i - 1], &bound = bounds[i];
        const double width = bound.slack(before.y + slope * (bound.x - before.x));
        if (before.side != bound.side && width > 0)
            least = std::min(least, width / 2);
    }
    return least;
}

/// Pulls a line to the bound that it is furthest beyond, then does so on either side of that.
class Bender {
public:
    Bender(double slope, double margin) : slope_(slope), margin_(margin) {}

    /// `anchor` is a point of the line, which is not pinned.
    std::vector<Point> bend(Bounds bounds, Point anchor) {
        anchor_ = anchor;
        between(bounds, nullptr, nullptr);
        return pins_.empty() ? std::vector{anchor} : pins_;
    }

private:
    double value_at(double x, const Point* left, const Point* right) const {
        const Point& from = left != nullptr ? *left : right != nullptr ? *right : anchor_;
        const bool pinned = left != nullptr && right != nullptr;
        return from.y +
               (x - from.x) * (pinned ? (right->y - left->y) / (right->x - left->x) : slope_);
    }

    static bool within_reach(const Point& pin, const Point* other) {
        return other == nullptr ||
               std::abs(pin.y - other->y) < 2 * steepest * std::abs(pin.x - other->x);
    }

    Point pin_for(const Bound& bound) const { return {bound.x, bound.y - bound.side * margin_}; }

    void between(Bounds bounds, const Point* left, const Point* right) {
        const Bound* worst = nullptr;
        double worst_slack = margin_ - 1;
        for (const Bound& bound : bounds)
            if (const double slack = bound.slack(value_at(bound.x, left, right));
                slack < worst_slack && within_reach(pin_for(bound), left) &&
                within_reach(pin_for(bound), right)) {
                worst = &bound;
                worst_slack = slack;
            }
        if (worst == nullptr)
            return;
        const Point pin = pin_for(*worst);
        const auto index = static_cast<std::size_t>(worst - bounds.data());
        between(bounds.first(index), left, &pin);
        pins_.push_back(pin);
        between(bounds.subspan(index + 1), &pin, right);
    }

    double slope_, margin_;
    Point anchor_{};
    std::vector<Point> pins_;
};

/// The truth lies between the nearest bounds, if it runs as straight as the course between them.
/// This is the distance to them at the median moment of the run.
std::optional<double> uncertainty_of(Bounds bounds, const Polyline& course, double duration) {
    constexpr int moments = 32;
    std::array<std::vector<Point>, 2> slacks;
    for (const Bound& bound : bounds)
        slacks[bound.side > 0 ? 1 : 0].push_back({bound.x, std::abs(bound.slack(course(bound.x)))});
    if (slacks[0].empty() || slacks[1].empty())
        return std::nullopt;
    const double from = std::max(slacks[0].front().x, slacks[1].front().x);
    const double covered = std::min(slacks[0].back().x, slacks[1].back().x) - from;
    if (covered < duration / 2)
        return std::nullopt;
    std::vector<double> widths(moments);
    for (auto& side : slacks) {
        keep_lower_hull(side);
        const Polyline nearest(side, 0);
        for (int moment = 0; double& width : widths)
            width = std::max(width, nearest(from + covered * ++moment / (moments + 1)));
    }
    std::ranges::sort(widths);
    return widths[moments / 2];
}

} // namespace

void keep_lower_hull(std::vector<Point>& points) {
    std::ranges::sort(points, [](const Point& a, const Point& b) {
        return std::pair(a.x, a.y) < std::pair(b.x, b.y);
    });
    std::size_t kept = 0;
    for (const Point point : points) {
        for (; kept >= 2; --kept) {
            const Point &a = points[kept - 2], &b = points[kept - 1];
            if ((b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x))
                break;
        }
        points[kept++] = point;
    }
    points.resize(kept);
}

Course course_through(const Corridor& corridor) {
    std::vector<Bound> bounds;
    bounds.reserve(corridor.lower.size() + corridor.upper.size());
    for (const Point& point : corridor.lower)
        bounds.push_back({point, -1});
    for (const Point& point : corridor.upper)
        bounds.push_back({point, 1});
    if (bounds.empty())
        return {};
    std::ranges::sort(bounds, [](const Bound& a, const Bound& b) { return a.x < b.x; });

    const double slope = best_slope(bounds), straight = margin_of(bounds, slope);
    const double local = local_margin(bounds, slope);
    const bool one_sided = corridor.lower.empty() || corridor.upper.empty();
    const double margin = one_sided ? 2 : straight >= local / 2 ? straight : local * 0.9;

    const double middle = (bounds.front().x + bounds.back().x) / 2;
    const auto [least, most] = room_for(bounds, slope);
    const double offset = least + margin < most - margin
                              ? std::clamp(-slope * middle, least + margin, most - margin)
                              : (least + most) / 2;
    Polyline course(Bender(slope, margin).bend(bounds, {middle, offset + slope * middle}), slope);
    const auto uncertainty = uncertainty_of(bounds, course, corridor.duration);
    return {std::move(course), uncertainty};
}

} // namespace mpitap::store
