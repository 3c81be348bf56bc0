#include "framework/store/read/algebra/operand.hpp"

#include "framework/store/read/combine.hpp"

namespace mpitap::store::algebra {
namespace {

bool is_passing_state(std::string_view table) {
    static const std::set<std::string_view> tables{
        "run.notes",       "run.requests",   "run.communicators",   "run.outer_calls",
        "eventlog.blocks", "eventlog.sites", "eventlog.overtaking", "queues.ledger"};
    return tables.contains(table);
}

/// The columns of `sheet` that an operand keeps.
std::vector<std::size_t> recurring(const Sheet& sheet, Run::Origin origin) {
    std::vector<std::size_t> kept;
    for (std::size_t i = 0; i < sheet.fields.size(); ++i) {
        const std::string& name = sheet.fields[i].name;
        const bool unique =
            is_key(sheet.fields[i].rule) && (is_moment(sheet.fields[i]) || name == "pid");
        const bool statistic = origin != Run::Origin::job && name.ends_with("_spread") &&
                               sheet.find(name.substr(0, name.rfind('_')));
        if (!unique && !statistic)
            kept.push_back(i);
    }
    return kept;
}

} // namespace

std::vector<std::string> Operand::table_names() const {
    auto names = run->table_names();
    std::erase_if(names, is_passing_state);
    return names;
}

std::optional<Sheet> Operand::columns(std::string_view table) const {
    const Sheet* whole = run->columns(table);
    if (whole == nullptr || is_passing_state(table))
        return std::nullopt;
    Sheet sheet{whole->name, whole->help};
    for (const std::size_t i : recurring(*whole, run->origin()))
        // A variable is the same one in another realm, if its name and meaning are.
        if (Field& field = sheet.fields.emplace_back(whole->fields[i]);
            field.name == realm_column.name && sheet.find("rank"))
            field.rule = Rule::max;
    return sheet;
}

bool Operand::keeps_columns_of(std::string_view table) const {
    return std::ranges::equal(columns(table).value().fields, run->columns(table)->fields, {},
                              &Field::rule, &Field::rule);
}

std::shared_ptr<const Sheet> Operand::table(std::string_view table) const {
    if (keeps_columns_of(table) && is_combined(*run->table(table)))
        return {run, run->table(table)};
    Sheet sheet = columns(table).value();
    const auto kept = recurring(*run->columns(table), run->origin());
    std::size_t combined = 0;
    run->read_in_parts(table, [&](const Sheet& whole, Part part) {
        for (const auto& row : whole.rows) {
            auto& copy = sheet.rows.emplace_back();
            copy.reserve(kept.size());
            for (const std::size_t i : kept)
                copy.push_back(row[i]);
        }
        if (part.last || sheet.rows.size() > 2 * combined) {
            combine(sheet);
            combined = sheet.rows.size();
        }
    });
    return std::make_shared<Sheet>(std::move(sheet));
}

std::set<std::int64_t> Operand::ranks_with(std::string_view table) const {
    auto ranks = coverage::ranks_with(*run, table);
    if (ranks.empty()) // The reader or an analysis made it, of all ranks.
        for (const Record& rank : run->records("run.ranks"))
            ranks.insert(ranks.end(), rank.rank());
    return ranks;
}

std::int64_t Operand::missing_ranks() const {
    return static_cast<std::int64_t>(coverage::job_size(*run) -
                                     run->table("run.ranks")->rows.size());
}

} // namespace mpitap::store::algebra
