#include "framework/store/read/algebra/difference.hpp"

#include "framework/store/read/algebra/figures.hpp"
#include "framework/store/read/algebra/mean.hpp"
#include "framework/store/read/algebra/settings.hpp"
#include "framework/store/read/algebra/statistic.hpp"
#include "framework/store/read/combine.hpp"

#include <fmt/format.h>

#include <cmath>

namespace mpitap::store::algebra {
namespace {

using Type = Field::Type;

std::vector<Operand> both(const Operand& before, const Operand& after) {
    auto operands = operands_of(before);
    for (Operand& operand : operands_of(after))
        operands.push_back(std::move(operand));
    return operands;
}

/// The run's own tables describe it, with such numbers as a process id.
bool is_subtracted(const Sheet& sheet, const Field& field) {
    return (field.type == Type::integer || field.type == Type::real) &&
           (sheet.name.starts_with("run.") ? is_summed(field) : !is_key(field.rule));
}

Value as_real(const Value& value) {
    return known(value) ? Value(number(value)) : Value();
}

} // namespace

struct DifferenceRun::Change {
    Value amount() const {
        return known(before.value) && known(after.value)
                   ? Value(number(after.value) - number(before.value))
                   : Value();
    }

    /// A side of one run is taken to vary as the other does.
    Value spread() const {
        if (!known(amount()) || (!known(before.spread) && !known(after.spread)))
            return {};
        return (number(before.spread) + number(after.spread)) *
               (known(before.spread) && known(after.spread) ? 1 : 2);
    }

    Statistic before, after;
};

std::vector<Sheet> DifferenceRun::sheets() {
    Sheet changes{"diff.changes", "Of a difference: each figure for the mean rank",
                  figure_fields()};
    changes.fields.insert(
        changes.fields.end(),
        {{"before", Type::real, Rule::sum, "", "Unknown where it was not recorded"},
         {"after", Type::real, Rule::sum, "", "Likewise"},
         {"change", Type::real, Rule::sum, "", "After less before"},
         {"percent", Type::real, Rule::max, "percent", "The change, as a share of before"},
         {"spread", Type::real, Rule::sum, "", "The two sides' standard deviations, added"},
         {"beyond_spread", Type::boolean, Rule::min, "", "Whether the change exceeds that"},
         {"ranks_before", Type::integer, Rule::max, "", "How many ranks before covers"},
         {"ranks_after", Type::integer, Rule::max, "", "How many ranks after covers"},
         {"site_before", Type::text, Rule::max, "", "The site, as the earlier run names it"}});
    return {changes, settings_sheet()};
}

DifferenceRun::DifferenceRun(const Operand& before, const Operand& after)
    : before_(operands_of(before).size()), alignment_(both(before, after), *this) {
    auto own = sheets();
    add_table(std::move(own[0]), [this](Sheet& sheet) { fill_changes(sheet); });
    add_table(std::move(own[1]), [this, names = std::pair(before.name, after.name)](Sheet& sheet) {
        const std::span operands(alignment_.operands());
        compare_settings({names.first, operands.first(before_)},
                         {names.second, operands.subspan(before_)}, *this, sheet);
    });
    alignment_.add_latest("run.sites");
    for (const auto& [name, columns] : alignment_.tables())
        add_difference(columns.sheet());
}

DifferenceRun::Change DifferenceRun::change_in(std::span<const Value> samples, Rule rule) {
    return {{samples.first(before_), rule, *this}, {samples.subspan(before_), rule, *this}};
}

void DifferenceRun::add_difference(const Sheet& columns) {
    const bool has_spread = alignment_.operands().size() > 2;
    Sheet difference = columns;
    for (std::size_t i = 0; i < columns.fields.size(); ++i) {
        if (is_subtracted(columns, columns.fields[i]))
            difference.fields[i].type = Type::real;
        if (has_spread && is_summed(columns.fields[i]))
            difference.fields.push_back(spread_field(columns.fields[i]));
    }
    add_table(std::move(difference), [=, this, &columns](Sheet& sheet) {
        alignment_.for_each_row(sheet.name, [&](const Line& line) {
            Sheet::Row row = line.copy_for(sheet);
            for (std::size_t i = 0; i < columns.fields.size(); ++i) {
                const Field& field = columns.fields[i];
                if (is_key(field.rule))
                    continue;
                const Change change = change_in(line.samples(i), line.rule(i));
                const Value &from = change.before.value, &to = change.after.value;
                if (is_subtracted(columns, field))
                    row[i] = change.amount();
                else if (field.type == Type::text && known(from) && known(to) && from != to)
                    row[i] = keep(fmt::format("{} -> {}", text(from), text(to)));
                else
                    row[i] = known(to) ? to : from;
                if (has_spread && is_summed(field))
                    row.push_back(change.spread());
            }
            sheet.rows.push_back(std::move(row));
        });
    });
}

void DifferenceRun::fill_changes(Sheet& sheet) {
    for_each_figure(alignment_, *this, [&](const Figure& figure) {
        const Change change = change_in(figure.samples, figure.rule);
        const Change ranks = change_in(figure.ranks, Rule::max);
        const std::string_view former = alignment_.former_name(before_ - 1, text(figure.site));
        auto& row = sheet.rows.emplace_back(figure_cells(figure));
        row.insert(row.end(),
                   {as_real(change.before.value), as_real(change.after.value), change.amount(),
                    Value(), change.spread(), Value(), ranks.before.value, ranks.after.value,
                    !former.empty() ? Value(former) : Value()});
    });
    judge_changes(sheet, "spread");
}

void judge_changes(Sheet& sheet, std::string_view spread_column) {
    const std::size_t unit = sheet.at("unit"), before = sheet.at("before"),
                      after = sheet.at("after"), change = sheet.at("change"),
                      percent = sheet.at("percent"), spread = sheet.at("spread"),
                      beyond = sheet.at("beyond_spread"), given = sheet.at(spread_column);
    for (auto& row : sheet.rows) {
        const double base = std::abs(number(row[before]));
        row[percent] =
            known(row[change]) && base > 0 ? Value(100 * number(row[change]) / base) : Value();
        row[spread] = row[given];
        row[beyond] = known(row[spread])
                          ? Value(std::abs(number(row[change])) > number(row[spread]))
                          : Value();
    }
    // Times by how much they changed, then the rest by what share of the two sides.
    const auto weight = [&](const auto& row) {
        const bool is_time = text(row[unit]) == "seconds";
        const double size = std::abs(number(row[change]));
        return std::pair(is_time, is_time || size == 0 ? size
                                                       : size / (std::abs(number(row[before])) +
                                                                 std::abs(number(row[after]))));
    };
    std::ranges::stable_sort(sheet.rows,
                             [&](const auto& a, const auto& b) { return weight(b) < weight(a); });
}

} // namespace mpitap::store::algebra
