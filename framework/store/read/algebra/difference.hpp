// One run, or the mean of several, less another.
#pragma once

#include "framework/store/read/algebra/alignment.hpp"

namespace mpitap::store::algebra {

class DifferenceRun final : public Tables {
public:
    /// Each is taken as the mean of its operands.
    DifferenceRun(const Operand& before, const Operand& after);

    Origin origin() const override { return Origin::difference; }

    /// diff.changes and diff.settings, without rows.
    static std::vector<Sheet> sheets();

private:
    struct Change;

    Change change_in(std::span<const Value> samples, Rule rule);
    void add_difference(const Sheet& columns);
    void fill_changes(Sheet& sheet);

    std::size_t before_; ///< How many of the operands.
    Alignment alignment_;
};

/// Works out `percent` and `beyond_spread` in diff.changes, and puts the greatest changes first.
void judge_changes(Sheet& sheet, std::string_view spread_column);

} // namespace mpitap::store::algebra
