// The share of time that each kind of call takes, in a bounded grid of lanes and moments.
#pragma once

#include "views.hpp"

#include <cmath>

namespace mpitap::html {

class Slices {
public:
    Slices(std::int64_t lanes, std::int64_t from, std::int64_t to)
        : lanes_(lanes), from_(from), to_(to), block_(block_for(lanes, most_blocks)),
          blocks_(block_for(lanes, block_)),
          step_(block_for(to - from, std::min(most_cells / blocks_, most_slices))),
          slices_(block_for(to - from, step_)) {}

    /// The grid for a kind of call, to pass to add().
    std::vector<double>& of_kind(std::string_view kind) {
        return kinds_.try_emplace(kind, blocks_ * slices_).first->second;
    }

    /// `inside` of the time from `began` to `ended` was spent in calls.
    void add(std::vector<double>& grid, std::int64_t lane, std::int64_t began, std::int64_t ended,
             std::int64_t inside) const {
        const double density =
            ended > began ? static_cast<double>(inside) / static_cast<double>(ended - began) : 0;
        const std::int64_t end = std::min(ended, to_) - from_;
        for (std::int64_t at = std::max(began, from_) - from_; at < end;) {
            const std::int64_t slice = at / step_, next = std::min((slice + 1) * step_, end);
            grid[static_cast<std::size_t>(lane / block_ * slices_ + slice)] +=
                density * static_cast<double>(next - at);
            at = next;
        }
    }

    /// A row for each block of lanes and slice, with each kind's share in thousandths.
    Exhibit finish() const {
        Exhibit view{.sheet = {.name = "slices"},
                     .facts = {{"block", block_}, {"step", step_}, {"slices", slices_}}};
        for (const auto& [kind, grid] : kinds_)
            view.sheet.fields.push_back({std::string(kind)});
        for (std::int64_t cell = 0; cell < blocks_ * slices_; ++cell) {
            const auto lanes =
                static_cast<double>(std::min(block_, lanes_ - cell / slices_ * block_));
            const auto length =
                static_cast<double>(std::min(step_, to_ - from_ - cell % slices_ * step_));
            Sheet::Row& row = view.sheet.rows.emplace_back();
            for (const auto& [kind, grid] : kinds_)
                row.emplace_back(std::int64_t{
                    std::llround(1000 * grid[static_cast<std::size_t>(cell)] / (lanes * length))});
        }
        return view;
    }

private:
    static constexpr std::int64_t most_blocks = 256, most_slices = 16'384, most_cells = 131'072;

    std::int64_t lanes_, from_, to_, block_, blocks_, step_, slices_;
    std::map<std::string_view, std::vector<double>> kinds_;
};

} // namespace mpitap::html
