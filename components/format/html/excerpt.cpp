#include "excerpt.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mpitap::html {
namespace {

/// The column that says best how much a row matters: summed time, else any sum, else a peak.
std::optional<std::size_t> weight_of(const Sheet& sheet) {
    std::optional<std::size_t> best;
    int best_score = 0;
    for (std::size_t i = 0; i < sheet.fields.size(); ++i) {
        const Field& field = sheet.fields[i];
        if (field.rule == Rule::meaning) // The rows' figures cannot be compared.
            return std::nullopt;
        const int score = field.type != Field::Type::integer && field.type != Field::Type::real ? 0
                          : field.rule == Rule::sum ? (field.unit == "seconds" ? 3 : 2)
                          : field.rule == Rule::max ? 1
                                                    : 0;
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

} // namespace

Excerpt::Excerpt(const Sheet& sheet, std::size_t most_rows)
    : empty_{sheet.name, sheet.help, sheet.fields}, weight_(weight_of(sheet)), rows_(most_rows) {}

void Excerpt::add(const Sheet& part) {
    for (const auto& row : part.rows) {
        const double weight = weight_ ? std::abs(number(row[*weight_])) : 0;
        rows_.offer(std::isnan(weight) ? 0 : weight, row);
    }
}

Exhibit Excerpt::finish() {
    Exhibit exhibit{.sheet = empty_, .facts = {{"rows", rows_.offered()}}};
    exhibit.sheet.rows = rows_.take();
    if (const std::size_t kept = exhibit.sheet.rows.size(); !rows_.is_whole())
        exhibit.notes.push_back(fmt::format(
            "Of {} rows, this page holds the {}. Sorting and filtering see only those; "
            "--format csv has them all.",
            rows_.offered(),
            weight_ ? fmt::format("{} with the largest {}", kept, empty_.fields[*weight_].name)
                    : fmt::format("first {}", kept)));
    return exhibit;
}

} // namespace mpitap::html
