#include "framework/store/read/algebra/settings.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::store::algebra {
namespace {

enum class Kind : std::uint8_t { operand, run, parameter, binding, control };
constexpr std::string_view words_of(Kind /*tag*/) {
    return "operand,run,parameter,binding,control";
}

/// The ranks that had each value, in any of the runs.
using Holders = std::map<std::string_view, std::set<std::int64_t>>;
using Settings = std::map<std::pair<Kind, std::string_view>, Holders>;

void add_facts(const Operand& operand, Run& keeper, Settings& settings) {
    Run& run = *operand.run;
    const auto ranks = run.records("run.ranks");
    std::set<std::string_view> hosts;
    for (const Record& rank : ranks) {
        if (known(rank["host"]))
            hosts.insert(text(rank["host"]));
        for (const std::string_view name : {"program", "mpi", "state"})
            if (known(rank[name]))
                settings[{Kind::run, name}][text(rank[name])].insert(rank.rank());
    }
    const std::int64_t missing = operand.missing_ranks();
    settings[{Kind::run, "ranks"}]
            [keeper.keep(missing == 0 ? std::to_string(ranks.size())
                                      : fmt::format("{} on record, of {}", ranks.size(),
                                                    std::ssize(ranks) + missing))];
    settings[{Kind::run, "hosts"}][keeper.keep(std::to_string(hosts.size()))];
    for (const Record& pair : run.records("transport.peers"))
        if (known(pair["path"]) && text(pair["path"]) != "self")
            settings[{Kind::run, "path"}][text(pair["path"])];
    for (const Record& binding : run.records("transport.bindings"))
        settings[{Kind::binding, keeper.keep(wording::ranks({binding.rank()}))}][keeper.keep(
            fmt::format("CPUs {}{}{}", text(binding["cpus"]),
                        known(binding["bound_to"]) ? ", " : "", text(binding["bound_to"])))];
}

void add_values(Kind kind, const Sheet* sheet, Settings& settings) {
    if (sheet == nullptr)
        return;
    for (const std::size_t name = sheet->at("name"), value = sheet->at("value");
         const auto& row : sheet->rows)
        settings[{kind, text(row[name])}][text(row[value])].insert(integer(row.front()));
}

Settings settings_of(const NamedRuns& side, Run& keeper) {
    Settings settings;
    settings[{Kind::operand, "directory"}][keeper.keep(side.name)];
    settings[{Kind::operand, "runs"}][keeper.keep(std::to_string(side.runs.size()))];
    for (const Operand& operand : side.runs) {
        add_facts(operand, keeper, settings);
        add_values(Kind::parameter, operand.run->table("run.parameters"), settings);
        add_values(Kind::control, operand.run->table("mpit.controls"), settings);
    }
    settings.erase({Kind::parameter, "output"});
    return settings;
}

/// With one value each, it does not matter how many ranks had it.
bool same(const Holders& a, const Holders& b) {
    return a.size() == 1 && b.size() == 1 ? a.begin()->first == b.begin()->first : a == b;
}

Value describe(const Holders& holders, Run& keeper) {
    constexpr std::size_t most_values = 4;
    std::vector<std::string> values;
    for (const auto& [value, ranks] : holders) {
        if (values.size() == most_values) {
            values.emplace_back("...");
            break;
        }
        values.push_back(holders.size() == 1 || ranks.empty()
                             ? std::string(value)
                             : fmt::format("{} ({})", value, wording::ranks(ranks)));
    }
    return values.empty() ? Value() : keeper.keep(fmt::to_string(fmt::join(values, " | ")));
}

} // namespace

Sheet settings_sheet() {
    using enum Field::Type;
    return {"diff.settings",
            "Of a difference: its two operands, and what was set up differently in them",
            {{"kind", text, Rule::key, "", "operand, run, parameter, binding or control"},
             {"name", text, Rule::key, "", "Of the fact, parameter, rank or control variable"},
             {"before", text, Rule::max, "", "Unknown if that side has no such thing on record"},
             {"after", text, Rule::max, "", "Likewise"}}};
}

void compare_settings(const NamedRuns& before, const NamedRuns& after, Run& keeper, Sheet& sheet) {
    Settings from = settings_of(before, keeper), to = settings_of(after, keeper);
    for (const auto& [key, holders] : to)
        from[key];
    for (const auto& [key, holders] : from)
        if (key.first == Kind::operand || !same(holders, to[key]))
            sheet.rows.push_back({word_of(key.first), key.second, describe(holders, keeper),
                                  describe(to[key], keeper)});
}

} // namespace mpitap::store::algebra
