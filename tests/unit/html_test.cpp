// The reductions that keep a page small, against the plain way of doing each.
#include "components/format/html/largest.hpp"
#include "components/format/html/slices.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace mpitap::html {
namespace {

TEST(Largest, KeepsWhatAStableSortWould) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        const std::size_t limit = 1 + random() % 20;
        std::vector<double> weights(random() % 200);
        Largest<std::size_t> largest(limit);
        for (std::size_t i = 0; i < weights.size(); ++i)
            largest.offer(weights[i] = static_cast<double>(random() % 30), i);

        std::vector<std::size_t> expected(weights.size());
        std::ranges::iota(expected, 0);
        std::ranges::stable_sort(
            expected, [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });
        expected.resize(std::min(limit, expected.size()));
        std::ranges::sort(expected);
        ASSERT_EQ(largest.is_whole(), weights.size() <= limit);
        ASSERT_EQ(largest.take(), expected);
    }
}

/// Also in the last slice and the last block of lanes, which are smaller than the rest.
TEST(Slices, ASteadyShareIsTheSameEverywhere) {
    std::mt19937 random(2);
    for (const std::int64_t lanes : {1, 7, 1001}) {
        const std::int64_t from = 1234, to = 1'000'003;
        Slices slices(lanes, from, to);
        auto& grid = slices.of_kind("send");
        for (std::int64_t lane = 0; lane < lanes; ++lane)
            for (std::int64_t at = 0, length = 0; at < to; at += length) {
                length = 4 * static_cast<std::int64_t>(random() % 50'000);
                slices.add(grid, lane, at, at + length, length / 4);
            }
        const Exhibit view = slices.finish();
        EXPECT_LE(view.sheet.rows.size(), 131'072);
        EXPECT_GE(view.facts.at("slices") * view.facts.at("step"), to - from);
        for (const auto& row : view.sheet.rows)
            ASSERT_EQ(integer(row.at(0)), 250);
    }
}

} // namespace
} // namespace mpitap::html
