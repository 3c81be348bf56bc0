#pragma once

#include <mpitap/report.hpp>

namespace mpitap::store::algebra {

/// Of several runs' values for one cell, by its rule: the mean of a sum, the least of a minimum,
/// the greatest of a maximum, and texts that differ side by side.
struct Statistic {
    Statistic(std::span<const Value> samples, Rule rule, Run& keeper);

    Value value;
    Value spread; ///< The sample standard deviation, where at least two numbers are known.
    std::int64_t runs = 0;
};

/// The column for the spread of a summed one.
Field spread_field(const Field& field);

} // namespace mpitap::store::algebra
