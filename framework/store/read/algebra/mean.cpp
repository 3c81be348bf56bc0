#include "framework/store/read/algebra/mean.hpp"

#include "framework/store/read/algebra/difference.hpp"
#include "framework/store/read/algebra/figures.hpp"
#include "framework/store/read/algebra/statistic.hpp"
#include "framework/store/read/combine.hpp"

namespace mpitap::store::algebra {

using Type = Field::Type;

std::vector<Sheet> MeanRun::sheets() {
    Sheet figures{"mean.figures", "Of a mean: each figure for the mean rank", figure_fields()};
    figures.fields.insert(
        figures.fields.end(),
        {{"value", Type::real, Rule::sum, "", "Over the runs, by its column's rule"},
         {"spread", Type::real, Rule::sum, "", "The runs' sample standard deviation"},
         {"runs", Type::integer, Rule::min, "", "How many runs recorded it"}});
    return {{"mean.runs",
             "Of a mean: the runs that went into it",
             {{"number", Type::integer, Rule::key, "", "From 1"},
              {"run", Type::text, Rule::max, "", "Its directory, as it was named"},
              {"ranks", Type::integer, Rule::max, "", "How many ranks it has on record"},
              {"seconds", Type::real, Rule::sum, "seconds", "Its mean rank's time"},
              {"state", Type::text, Rule::max, "", "What became of its ranks"},
              {"program", Type::text, Rule::max, "", "The program's name"},
              {"mpi", Type::text, Rule::max, "", "The MPI library"}}},
            figures};
}

MeanRun::MeanRun(std::vector<Operand> operands) : alignment_(std::move(operands), *this) {
    auto own = sheets();
    add_table(std::move(own[0]), [this](Sheet& sheet) { fill_runs(sheet); });
    add_table(std::move(own[1]), [this](Sheet& sheet) { fill_figures(sheet); });
    alignment_.add_latest("run.sites");
    for (const auto& [name, columns] : alignment_.tables())
        add_mean(columns.sheet());
}

Run::Origin MeanRun::origin() const {
    return operands().front().run->origin() == Origin::difference ? Origin::difference
                                                                  : Origin::mean;
}

void MeanRun::add_mean(const Sheet& columns) {
    Sheet mean = columns;
    for (std::size_t i = 0; i < columns.fields.size(); ++i)
        if (is_summed(columns.fields[i])) {
            mean.fields[i].type = Type::real;
            mean.fields.push_back(spread_field(columns.fields[i]));
        }
    const bool counted = mean.fields.size() > columns.fields.size() && !mean.find("runs");
    if (counted)
        mean.fields.push_back({"runs", Type::integer, Rule::min, "", "How many runs recorded it"});

    add_table(std::move(mean), [=, this, &columns](Sheet& sheet) {
        alignment_.for_each_row(sheet.name, [&](const Line& line) {
            Sheet::Row row = line.copy_for(sheet);
            std::int64_t runs = 0;
            for (std::size_t i = 0; i < columns.fields.size(); ++i) {
                if (is_key(columns.fields[i].rule))
                    continue;
                const Statistic all(line.samples(i), line.rule(i), *this);
                row[i] = all.value;
                runs = std::max(runs, all.runs);
                if (is_summed(columns.fields[i]))
                    row.push_back(all.spread);
            }
            if (counted)
                row.emplace_back(runs);
            sheet.rows.push_back(std::move(row));
        });
        if (sheet.name == "diff.changes") // Shares and verdicts cannot be averaged.
            judge_changes(sheet, operands().size() > 1 ? "change_spread" : "spread");
    });
}

void MeanRun::fill_runs(Sheet& sheet) {
    for (const Operand& operand : operands()) {
        const auto ranks = operand.run->records("run.ranks");
        const auto over_ranks = [&](std::string_view column, Rule rule) {
            std::vector<Value> values;
            values.reserve(ranks.size());
            for (const Record& rank : ranks)
                values.push_back(rank[column]);
            return Statistic(values, rule, *this).value;
        };
        sheet.rows.push_back({std::int64_t{std::ssize(sheet.rows) + 1}, keep(operand.name),
                              std::int64_t{std::ssize(ranks)}, over_ranks("seconds", Rule::sum),
                              over_ranks("state", Rule::max), over_ranks("program", Rule::max),
                              over_ranks("mpi", Rule::max)});
    }
}

void MeanRun::fill_figures(Sheet& sheet) {
    for_each_figure(alignment_, *this, [&](const Figure& figure) {
        const Statistic all(figure.samples, figure.rule, *this);
        auto& row = sheet.rows.emplace_back(figure_cells(figure));
        row.insert(row.end(), {number(all.value), all.spread, all.runs});
    });
}

std::vector<Operand> operands_of(const Operand& run) {
    const auto* mean = dynamic_cast<const MeanRun*>(run.run.get());
    if (mean == nullptr)
        return {run};
    return mean->operands();
}

} // namespace mpitap::store::algebra
