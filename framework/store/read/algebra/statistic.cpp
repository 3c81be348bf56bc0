#include "framework/store/read/algebra/statistic.hpp"

#include "framework/store/read/combine.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace mpitap::store::algebra {
namespace {

/// Sentences, and more than a few words, are too long for that; `otherwise` stands for them.
Value side_by_side(std::span<const Value> samples, const Value& otherwise, Run& keeper) {
    constexpr std::size_t longest = 100;
    std::set<std::string_view> texts;
    for (const Value& sample : samples)
        if (known(sample))
            texts.insert(text(sample));
    const std::string all = fmt::to_string(fmt::join(texts, " | "));
    return all.size() <= longest ? Value(keeper.keep(all)) : otherwise;
}

} // namespace

Statistic::Statistic(std::span<const Value> samples, Rule rule, Run& keeper) {
    long double total = 0, squares = 0;
    bool differ = false;
    for (const Value& sample : samples)
        if (known(sample)) {
            differ |= runs++ > 0 && sample != value;
            merge(value, sample, rule == Rule::min ? rule : Rule::max);
            total += number(sample);
        }
    if (std::holds_alternative<std::string_view>(value) && differ)
        value = side_by_side(samples, value, keeper);
    if (!std::holds_alternative<double>(value) && !std::holds_alternative<std::int64_t>(value))
        return;
    const auto mean = static_cast<double>(total / runs);
    if (rule == Rule::sum)
        value = mean;
    for (const Value& sample : samples)
        squares += known(sample) ? std::pow(number(sample) - mean, 2) : 0;
    if (runs > 1)
        spread = static_cast<double>(std::sqrt(squares / (runs - 1)));
}

Field spread_field(const Field& field) {
    return {field.name + "_spread", Field::Type::real, Rule::sum, field.unit,
            "How far " + field.name + " varies between the runs; added up, an upper bound"};
}

} // namespace mpitap::store::algebra
