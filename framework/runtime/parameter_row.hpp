// The table run.parameters.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap::runtime {

struct ParameterRow {
    Text name, value, source;
};

inline constexpr std::array parameter_columns{
    MPITAP_COLUMN(ParameterRow, name, key, "", "The parameter"),
    MPITAP_COLUMN(ParameterRow, value, max, "", "Its value, as typed"),
    MPITAP_COLUMN(ParameterRow, source, max, "", "Where that came from"),
};
inline constexpr Table parameters_table{.name = "run.parameters",
                                        .help = "The settings that each rank ran with",
                                        .columns = parameter_columns};

} // namespace mpitap::runtime
