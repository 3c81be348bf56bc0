#include "framework/store/read/log/clock_fit.hpp"

#include <cmath>
#include <deque>

namespace mpitap::store {
namespace {

constexpr double periods = 256;
constexpr std::size_t points_between_pruning = 64;
/// A clock is first fitted to those before it; these let it answer to the later ones too.
constexpr int further_passes = 3;

} // namespace

void ClockFit::add(std::size_t first, double earlier, std::size_t second, double later) {
    if (first == second)
        return;
    const double period = std::floor(earlier / std::max(duration_, 1e6) * periods);
    auto& points = constraints_[{first, second}][period];
    points.push_back({earlier, later - earlier});
    if (points.size() % points_between_pruning == 0)
        keep_lower_hull(points);
}

Corridor ClockFit::corridor_for(std::size_t clock, const std::vector<std::size_t>& others,
                                const std::vector<std::optional<Course>>& courses) const {
    const auto for_each = [&](std::size_t first, std::size_t second, auto visit) {
        if (const auto found = constraints_.find({first, second}); found != constraints_.end())
            for (auto [period, points] : found->second) {
                keep_lower_hull(points);
                for (const Point& point : points)
                    visit(point.x, point.x + point.y);
            }
    };
    Corridor corridor{{}, {}, duration_};
    for (const std::size_t other : others) {
        if (!courses[other])
            continue;
        const Polyline& correction = courses[other]->correction;
        for_each(other, clock, [&](double earlier, double later) {
            corridor.lower.push_back({later, earlier + correction(earlier) - later});
        });
        for_each(clock, other, [&](double earlier, double later) {
            corridor.upper.push_back({earlier, later + correction(later) - earlier});
        });
    }
    return corridor;
}

std::vector<Course> ClockFit::solve() const {
    std::vector<std::vector<std::size_t>> neighbors(clocks_);
    for (const auto& [pair, tightest] : constraints_)
        if (const auto [first, second] = pair;
            first < second || !constraints_.contains({second, first})) {
            neighbors[first].push_back(second);
            neighbors[second].push_back(first);
        }

    // Outwards from clock 0. A clock that nothing joins to it leads a group of its own.
    std::vector<std::optional<Course>> courses(clocks_);
    std::vector<std::size_t> fitted;
    for (std::size_t leader = 0; leader < clocks_; ++leader) {
        if (courses[leader])
            continue;
        courses[leader] = {{}, leader == 0 ? std::optional(0.0) : std::nullopt};
        for (std::deque<std::size_t> queue{leader}; !queue.empty(); queue.pop_front())
            for (const std::size_t clock : neighbors[queue.front()]) {
                if (courses[clock])
                    continue;
                Course course = course_through(corridor_for(clock, neighbors[clock], courses));
                const auto& inherited = courses[queue.front()]->uncertainty;
                course.uncertainty = course.uncertainty && inherited
                                         ? std::optional(*course.uncertainty + *inherited)
                                         : std::nullopt;
                courses[clock] = std::move(course);
                queue.push_back(clock);
                fitted.push_back(clock);
            }
    }
    for (int pass = 0; pass < further_passes; ++pass)
        for (const std::size_t clock : fitted)
            if (neighbors[clock].size() > 1)
                courses[clock]->correction =
                    course_through(corridor_for(clock, neighbors[clock], courses)).correction;

    std::vector<Course> all;
    all.reserve(courses.size());
    for (auto& course : courses)
        all.push_back(std::move(*course));
    return all;
}

} // namespace mpitap::store
