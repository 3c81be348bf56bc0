// Adds the time of regions that have not ended, and lists the probes' figures.
#include <mpitap/coverage.hpp>
#include <mpitap/pattern.hpp>
#include <mpitap/wording.hpp>

#include <fmt/core.h>

#include <map>
#include <sstream>

namespace {

using namespace mpitap;

constexpr std::size_t most_rows = 8;

void add_open_regions(Run& run, Sheet& regions) {
    const auto frames = run.records("probes.open");
    if (frames.empty())
        return;
    const auto last_seen = coverage::last_seen_at(run);
    auto in_mpi = coverage::thread_seconds(run);
    std::map<Sheet::Row, Sheet::Row*> by_key;
    for (auto& row : regions.rows)
        by_key[{row[0], row[regions.at("group")], row[regions.at("name")]}] = &row;

    for (const Record& frame : frames) {
        Sheet::Row* row = by_key[{frame["rank"], frame["group"], frame["name"]}];
        const auto add = [&](std::string_view column, double seconds) {
            Value& cell = (*row)[regions.at(column)];
            cell = number(cell) + std::max(seconds, 0.0);
        };
        const double now = last_seen.at(frame.rank());
        if (row != nullptr && known(frame["resumed_at"]))
            add("exclusive_seconds", now - number(frame["resumed_at"]));
        if (row != nullptr && frame["outermost"] == Value(true)) {
            add("seconds", now - number(frame["entered_at"]));
            add("mpi_seconds",
                in_mpi[{frame.rank(), frame["thread"]}] - number(frame["mpi_before"]));
        }
    }
}

/// Over all ranks, the largest in the first of `columns` first.
Section section_of(Run& run, const std::string& title, std::string_view table,
                   const std::vector<std::string>& keys,
                   const std::vector<std::string_view>& columns) {
    Sheet all = run.group(*run.table(table), keys);
    const std::size_t first = all.at(columns.front());
    std::erase_if(all.rows, [&](const auto& row) { return number(row[first]) == 0; });
    Section section{title + wording::keep_largest(all, columns.front(), most_rows)};
    section.sheet.fields.push_back({"probe"});
    for (const auto column : columns)
        section.sheet.fields.push_back(all.fields[all.at(column)]);
    for (const auto& row : all.rows) {
        auto& cells = section.sheet.rows.emplace_back(
            Sheet::Row{run.keep(fmt::format("{}.{}", text(row[0]), text(row[1])))});
        for (const auto column : columns)
            cells.push_back(row[all.at(column)]);
    }
    return section;
}

std::vector<std::string> unmatched_patterns(Run& run) {
    std::set<std::string> patterns;
    for (const Record& setting : run.records("run.parameters"))
        if (text(setting["name"]) == "module_probes_select" &&
            text(setting["source"]) != "default") {
            std::istringstream list{std::string(text(setting["value"]))};
            for (std::string word; std::getline(list >> std::ws, word, ',');)
                patterns.insert(
                    word.substr(0, word.find(' ')).substr(word.starts_with('^') ? 1 : 0));
        }
    for (const Record& probe : run.records("probes.declared"))
        std::erase_if(patterns, [&](const std::string& pattern) {
            const std::string group(text(probe["group"]));
            return pattern.empty() ||
                   chosen({pattern}, {group, fmt::format("{}.{}", group, text(probe["name"]))});
        });
    std::vector<std::string> sentences;
    sentences.reserve(patterns.size());
    for (const std::string& pattern : patterns)
        sentences.push_back(fmt::format(
            "'{}' in module_probes_select matched none of those in probes.declared.", pattern));
    return sentences;
}

class Probes final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    bool applies_to(Run& run) override { return run.table("probes.declared") != nullptr; }

    void amend(Run& run, Sheet& sheet) override {
        if (sheet.name == "probes.regions")
            add_open_regions(run, sheet);
    }

    std::vector<Section> summarize(Run& run) override {
        const std::string over = coverage::over(run, "probes.declared");
        std::vector<Section> sections{
            section_of(run, "Regions, " + over, "probes.regions", {"group", "name"},
                       {"seconds", "exclusive_seconds", "mpi_seconds", "calls"}),
            section_of(run, "Counters and events, " + over, "probes.counters",
                       {"group", "name", "unit"}, {"value", "unit"}),
            section_of(run, "Levels, on the highest rank", "probes.levels",
                       {"group", "name", "unit"}, {"peak", "unit"})};
        std::erase_if(sections, [](const Section& section) { return section.sheet.rows.empty(); });
        if (auto sentences = unmatched_patterns(run.whole()); !sentences.empty())
            sections.push_back({"Probes", std::move(sentences)});
        return sections;
    }
};

} // namespace

MPITAP_COMPONENT(analysis, probes){.version = MPITAP_VERSION,
                                   .description = "The probes' figures, with regions still open",
                                   .priority = 20,
                                   .create = mpitap::create<Probes>};
