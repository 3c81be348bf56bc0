#include "views.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::html {
namespace {

struct Source {
    std::string_view table, partner;
    std::vector<std::string_view> measures;
};

using Cells = std::map<std::pair<std::int64_t, std::int64_t>, Sheet::Row>;

Cells in_blocks_twice_as_large(const Cells& cells) {
    Cells merged;
    for (const auto& [at, figures] : cells) {
        Sheet::Row& sums = merged[{at.first / 2, at.second / 2}];
        sums.resize(figures.size());
        for (std::size_t i = 0; i < figures.size(); ++i)
            add_to(sums[i], figures[i]);
    }
    return merged;
}

Exhibit matrix_of(const Sheet& sheet, const Source& source, std::size_t most_cells) {
    Exhibit view{{.name = "matrix " + sheet.name, .fields = named({"row", "column"})}};
    std::vector<std::size_t> measures;
    for (const std::string_view measure : source.measures)
        view.sheet.fields.push_back(sheet.fields[measures.emplace_back(sheet.at(measure))]);

    const std::size_t rank = sheet.at("rank"), partner = sheet.at(source.partner);
    Cells cells;
    std::int64_t block = 1, size = 0;
    std::size_t strangers = 0;
    for (const auto& row : sheet.rows) {
        const std::int64_t from = integer(row[rank], -1), to = integer(row[partner], -1);
        if (from < 0 || to < 0) {
            ++strangers;
            continue;
        }
        size = std::max({size, from + 1, to + 1});
        Sheet::Row& sums = cells[{from / block, to / block}];
        sums.resize(measures.size());
        for (std::size_t i = 0; i < measures.size(); ++i)
            add_to(sums[i], row[measures[i]]);
        for (; cells.size() > most_cells; block *= 2)
            cells = in_blocks_twice_as_large(cells);
    }

    for (const auto& [at, figures] : cells) {
        auto& row = view.sheet.rows.emplace_back(Sheet::Row{at.first, at.second});
        row.append_range(figures);
    }
    view.facts = {{"block", block}, {"size", size}};
    if (block > 1)
        view.notes.push_back(fmt::format(
            "There are too many pairs to hold apart, so they are summed in blocks of {} ranks.",
            block));
    if (strangers > 0)
        view.notes.push_back(fmt::format("Left out: {} of {} whose {} is no rank of this job.",
                                         wording::count(strangers, "row"), sheet.name,
                                         source.partner));
    return view;
}

} // namespace

void add_matrices(Page& page, Run& run, std::size_t most_cells) {
    for (const Source& source : {Source{"transport.peers", "peer", {"bytes", "messages"}},
                                 Source{"rma.targets", "target", {"bytes", "calls"}},
                                 Source{"waits.causes", "cause_rank", {"seconds"}}})
        if (const Sheet* sheet = run.table(source.table); sheet != nullptr && !sheet->rows.empty())
            page.views.push_back(matrix_of(*sheet, source, most_cells));
}

} // namespace mpitap::html
