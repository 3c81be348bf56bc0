// Rings of clocks with known errors, fitted from seeded messages between neighbours.
#include "framework/store/read/log/clock_fit.hpp"

#include <gtest/gtest.h>

#include <random>

namespace mpitap::store {
namespace {

TEST(ClockFit, RecoversWanderingClocksAndKeepsCausesFirst) {
    constexpr double duration = 60e9, latency = 1000;
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        const auto between = [&](double low, double high) {
            return std::uniform_real_distribution(low, high)(random);
        };
        const std::size_t clocks = 2 + seed;
        std::vector<std::array<double, 3>> errors{{0, 0, 0}};
        while (errors.size() < clocks)
            errors.push_back({between(-5e9, 5e9), between(-1e-4, 1e-4), between(0, 30e3)});
        const auto reading = [&](std::size_t clock, double time) {
            const auto [offset, drift, wander] = errors[clock];
            return time + offset + drift * time + wander * std::sin(time / 10e9);
        };

        ClockFit fit(clocks, duration);
        std::vector<std::tuple<std::size_t, double, std::size_t, double>> messages;
        for (int i = 0; i < 30000; ++i) {
            const std::size_t from = random() % clocks,
                              to = (from + (i % 2 == 0 ? 1 : clocks - 1)) % clocks;
            const double sent = between(0, duration),
                         delay = latency + (i % 3 == 0 ? between(0, 500) : between(0, 1e7));
            std::apply(
                [&](auto... message) { fit.add(message...); },
                messages.emplace_back(from, reading(from, sent), to, reading(to, sent + delay)));
        }
        const auto courses = fit.solve();
        const auto corrected = [&](std::size_t clock, double time) {
            return time + courses[clock].correction(time);
        };
        for (const auto& [from, sent, to, received] : messages)
            ASSERT_LE(corrected(from, sent), corrected(to, received)) << "seed " << seed;
        for (std::size_t clock = 0; clock < clocks; ++clock)
            for (int second = 1; second < 60; ++second)
                ASSERT_NEAR(corrected(clock, reading(clock, second * 1e9)), second * 1e9, 5000)
                    << "seed " << seed;
    }
}

TEST(ClockFit, LeavesAClockAloneWhereNothingIsAgainstIt) {
    ClockFit fit(3, 10e9);
    fit.add(0, 1e9, 1, 2e9);
    fit.add(1, 3e9, 0, 5e9);
    fit.add(0, 1e9, 2, 0.5e9);
    const auto courses = fit.solve();
    EXPECT_NEAR(courses[1].correction(4e9), 0, 1);
    EXPECT_NEAR(courses[2].correction(4e9), 0.5e9, 10);
    EXPECT_FALSE(courses[2].uncertainty);
}

} // namespace
} // namespace mpitap::store
