#include "largest.hpp"
#include "sources.hpp"

#include <fmt/core.h>

namespace mpitap::html {

void add_changes(Page& page, Run& run) {
    constexpr std::size_t most_sites = 5000;
    Largest<Record> changes(most_sites);
    for (const Record& change : run.records("diff.changes"))
        if (text(change["table"]) == "timing.calls" && text(change["column"]) == "seconds")
            changes.offer(std::abs(number(change["change"])), change);
    if (changes.offered() == 0)
        return;

    const auto figures = named({"function", "site_before", "before", "after", "change", "percent",
                                "spread", "beyond_spread"});
    Exhibit view{{.name = "changes", .fields = figures}};
    Sources::add_fields(view.sheet);
    const Sources sources(run);
    for (const Record& change : changes.take()) {
        Sheet::Row& row = view.sheet.rows.emplace_back();
        for (const Field& figure : figures)
            row.push_back(change[figure.name]);
        sources.add_cells(row, change["site"]);
    }
    if (!changes.is_whole())
        view.notes.push_back(fmt::format("Of {} sites, this page holds the {} that changed most.",
                                         changes.offered(), most_sites));
    page.views.push_back(std::move(view));
}

} // namespace mpitap::html
