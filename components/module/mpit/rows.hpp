// The mpit module's tables.
#pragma once

#include <mpitap/variables.hpp>

namespace mpitap::mpit {

inline constexpr double not_read = std::numeric_limits<double>::quiet_NaN();

/// For a member that cannot have its column's name.
constexpr Column renamed(std::string_view name, Column column) {
    column.name = name;
    return column;
}

struct Figure {
    Text name{};
    Text unit{};
    Label object{};
    std::int32_t element = unknown32;
    VariableClass variable_class{};
    VariableType type{};
    RowRule rule{};
    double value = not_read;
    double latest = not_read;
    Instant sampled_at{};
};

inline constexpr std::array figure_columns{
    realm_column,
    MPITAP_COLUMN(Figure, name, meaning, "", "The performance variable"),
    renamed("class", MPITAP_COLUMN(Figure, variable_class, meaning, "", "Its MPI_T class")),
    MPITAP_COLUMN(Figure, value, of_row, "",
                  "The total of a counter, aggregate or timer; the latest of a state or generic; "
                  "the lowest of a low watermark; otherwise the highest that was sampled"),
    MPITAP_COLUMN(Figure, type, meaning, "", "Of one element"),
    MPITAP_COLUMN(Figure, unit, meaning, "", "Of the value, where it is known"),
    MPITAP_COLUMN(Figure, rule, meaning, "", "How values combine over ranks and objects"),
    MPITAP_COLUMN(Figure, object, key, "", "The communicator or window that it is bound to"),
    MPITAP_COLUMN(Figure, element, key, "", "In an array, from 0; mostly a rank in the object"),
    MPITAP_COLUMN(Figure, latest, of_row, "", "At the last sample"),
    MPITAP_COLUMN(Figure, sampled_at, max, "seconds", "When that was"),
};
inline constexpr Table variables_table{.name = "mpit.variables",
                                       .help = "The chosen MPI_T performance variables",
                                       .columns = figure_columns};

enum class Source : std::uint8_t { library, mpitap };
constexpr std::string_view words_of(Source /*tag*/) {
    return "library,mpitap";
}

struct Offered {
    Text name{};
    Text description{};
    VariableClass variable_class{};
    VariableType type{};
    VariableBinding binding{};
    Source source{};
    bool recorded = false;
};

inline constexpr std::array offered_columns{
    MPITAP_COLUMN(Offered, name, key, "", "The performance variable"),
    renamed("class", MPITAP_COLUMN(Offered, variable_class, key, "", "Its MPI_T class")),
    MPITAP_COLUMN(Offered, type, key, "", "Of one element"),
    MPITAP_COLUMN(Offered, binding, key, "", "The kind of object that it is bound to"),
    MPITAP_COLUMN(Offered, source, key, "", "library or mpitap"),
    MPITAP_COLUMN(Offered, recorded, max, "", "Whether it was chosen and could be read"),
    MPITAP_COLUMN(Offered, description, max, "", "As MPI_T gives it"),
};
inline constexpr Table catalog_table{.name = "mpit.catalog",
                                     .help = "The MPI_T performance variables that each rank has",
                                     .columns = offered_columns};

struct Control {
    Text name{};
    Text value{};
};

inline constexpr std::array control_columns{
    MPITAP_COLUMN(Control, name, key, "", "The control variable"),
    MPITAP_COLUMN(Control, value, max, "", "Its latest value"),
};
inline constexpr Table controls_table{
    .name = "mpit.controls", .help = "The MPI library's settings", .columns = control_columns};

inline constexpr std::array tables{&variables_table, &catalog_table, &controls_table};

} // namespace mpitap::mpit
