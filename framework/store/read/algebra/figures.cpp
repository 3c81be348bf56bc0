#include "framework/store/read/algebra/figures.hpp"

#include "framework/store/read/combine.hpp"

#include <fmt/format.h>

namespace mpitap::store::algebra {
namespace {

using Type = Field::Type;
using Visit = std::function<void(const Figure&)>;

bool holds_figures(const Sheet& sheet) {
    const bool histogram = std::ranges::any_of(sheet.fields, [](const Field& each) {
        return is_key(each.rule) && each.name == "below_" + each.unit;
    });
    return sheet.name == "run.ranks" ||
           !(histogram || sheet.name.starts_with("run.") || sheet.name.starts_with("diff."));
}

bool is_figure(const Sheet& sheet, const Field& field) {
    if (sheet.name == "run.ranks")
        return field.name == "seconds";
    return !is_key(field.rule) && (field.type == Type::integer || field.type == Type::real) &&
           !is_moment(field);
}

/// "MPI_Recv halo.c:16", "MPI_COMM_WORLD peer 3"
std::string key_text(const Sheet& sheet, const Sheet::Row& row) {
    std::vector<std::string> words;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const Field& field = sheet.fields[i];
        if (!is_key(field.rule) || field.name == "rank" || field.name == "rule" || !known(row[i]))
            continue;
        if (field.type != Type::text)
            words.push_back(fmt::format("{} {}", field.name,
                                        field.type == Type::boolean ? double(row[i] == Value(true))
                                                                    : number(row[i])));
        else if (!text(row[i]).empty())
            words.emplace_back(text(row[i]));
    }
    return fmt::to_string(fmt::join(words, " "));
}

/// Adds up each operand's time in MPI.
class MpiTime {
public:
    void see(const Figure& figure) {
        if (figure.table != "timing.calls" || figure.column != "seconds" ||
            text(figure.kind) == "setup")
            return;
        seconds_.resize(figure.samples.size());
        ranks_.assign_range(figure.ranks);
        for (std::size_t i = 0; i < seconds_.size(); ++i)
            merge(seconds_[i], figure.samples[i], Rule::sum);
    }

    void show(const Visit& visit) const {
        if (!seconds_.empty())
            visit({"run.ranks",
                   "",
                   "mpi_seconds",
                   std::string_view("seconds"),
                   {},
                   {},
                   {},
                   Rule::sum,
                   seconds_,
                   ranks_});
    }

private:
    std::vector<Value> seconds_, ranks_;
};

} // namespace

void for_each_figure(const Alignment& alignment, Run& keeper, const Visit& visit) {
    MpiTime mpi_time;
    for (const auto& [name, columns] : alignment.tables()) {
        const Sheet& sheet = columns.sheet();
        if (!holds_figures(sheet))
            continue;
        const auto kind = sheet.find("kind");
        alignment.for_each_figure(name, [&](const Line& line) {
            const auto cell = [&](std::string_view field) {
                const auto column = sheet.find(field);
                return column && is_key(sheet.fields[*column].rule) ? line.latest()[*column]
                                                                    : Value();
            };
            const std::string_view key = keeper.keep(key_text(sheet, line.latest()));
            std::vector<Value> ranks(alignment.operands().size());
            if (const auto rank = sheet.find("rank"))
                std::copy_n(line.samples(*rank).begin(), ranks.size(), ranks.begin());
            for (std::size_t i = 0; i < sheet.fields.size(); ++i) {
                const Field& field = sheet.fields[i];
                if (!is_figure(sheet, field))
                    continue;
                const Value unit = !field.unit.empty()     ? Value(std::string_view(field.unit))
                                   : field.name == "value" ? cell("unit")
                                                           : Value();
                const Figure figure{sheet.name,
                                    key,
                                    field.name,
                                    unit,
                                    cell("function"),
                                    cell("site"),
                                    kind ? line.latest()[*kind] : Value(),
                                    line.rule(i),
                                    line.samples(i),
                                    ranks};
                mpi_time.see(figure);
                if (std::ranges::any_of(figure.samples, known))
                    visit(figure);
            }
        });
    }
    mpi_time.show(visit);
}

std::vector<Field> figure_fields() {
    return {{"table", Type::text, Rule::key, "", "Where the figure is from"},
            {"key", Type::text, Rule::key, "", "Its row's keys, but for the rank"},
            {"column", Type::text, Rule::key, "", "Its column"},
            {"unit", Type::text, Rule::max, "", "Its unit"},
            {"function", Type::text, Rule::max, "", "The row's MPI function, if it has one"},
            {"site", Type::text, Rule::max, "", "The row's site, as the last run names it"},
            {"kind", Type::text, Rule::max, "", "The row's kind, such as setup for MPI_Init"}};
}

Sheet::Row figure_cells(const Figure& figure) {
    return {figure.table,    figure.key,  figure.column, figure.unit,
            figure.function, figure.site, figure.kind};
}

} // namespace mpitap::store::algebra
