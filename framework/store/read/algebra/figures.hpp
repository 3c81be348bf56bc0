// Every figure of several runs for their mean ranks, which holds across rank counts.
#pragma once

#include "framework/store/read/algebra/alignment.hpp"

namespace mpitap::store::algebra {

struct Figure {
    std::string_view table, key, column;
    Value unit, function, site, kind;
    Rule rule;
    std::span<const Value> samples; ///< One for each operand.
    std::span<const Value> ranks;   ///< How many each covers.
};

/// Histograms and moments are passed over. Of the run's own tables there are two figures, both in
/// run.ranks: `seconds`, and `mpi_seconds`, which is timing.calls without starting and ending MPI.
void for_each_figure(const Alignment& alignment, Run& keeper,
                     const std::function<void(const Figure&)>& visit);

/// The first columns of a table of figures, and their cells.
std::vector<Field> figure_fields();
Sheet::Row figure_cells(const Figure& figure);

} // namespace mpitap::store::algebra
