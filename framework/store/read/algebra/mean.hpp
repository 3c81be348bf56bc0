// The mean of several runs.
#pragma once

#include "framework/store/read/algebra/alignment.hpp"

namespace mpitap::store::algebra {

/// It keeps its operands, so that a mean of means, and the spread of any total, are exact.
class MeanRun final : public Tables {
public:
    explicit MeanRun(std::vector<Operand> operands);

    Origin origin() const override;
    const std::vector<Operand>& operands() const { return alignment_.operands(); }

    /// mean.runs and mean.figures, without rows.
    static std::vector<Sheet> sheets();

private:
    void add_mean(const Sheet& columns);
    void fill_runs(Sheet& sheet);
    void fill_figures(Sheet& sheet);

    Alignment alignment_;
};

/// The runs that a mean was made of; any other run as it is.
std::vector<Operand> operands_of(const Operand& run);

} // namespace mpitap::store::algebra
