// Merging rows by their columns' rules.
#pragma once

#include <mpitap/report.hpp>

namespace mpitap::store {

/// Orders a sheet's rows by their keys.
class KeyOrder {
public:
    explicit KeyOrder(const std::vector<Field>& fields);

    bool operator()(const Sheet::Row& a, const Sheet::Row& b) const {
        for (const std::size_t key : keys_)
            if (const auto order = a[key] <=> b[key]; std::is_neq(order))
                return std::is_lt(order);
        return false;
    }

private:
    std::vector<std::size_t> keys_;
};

/// In some rows at least.
inline bool is_summed(const Field& field) {
    return field.rule == Rule::sum || field.rule == Rule::of_row;
}

/// The column's rule, or the row's where the column has Rule::of_row.
Rule rule_of(const Sheet& sheet, const Sheet::Row& row, std::size_t column);

/// An unknown leaves the other value as it is.
void merge(Value& into, const Value& other, Rule rule);

/// Sorts the rows by their keys and merges those whose keys are equal.
void combine(std::vector<Sheet::Row>& rows, const Sheet& columns);
inline void combine(Sheet& sheet) {
    combine(sheet.rows, sheet);
}

/// Whether that would change nothing.
bool is_combined(const Sheet& sheet);

/// See Run::group. Where a summed column X is known on only some of a row's ranks, a column
/// `X_ranks` says on how many.
Sheet group(const Sheet& sheet, const std::vector<std::string>& keys);

} // namespace mpitap::store
