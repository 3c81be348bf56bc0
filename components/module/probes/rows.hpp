// The probes module's tables.
#pragma once

#include <mpitap/printed.hpp>

namespace mpitap::probes {

struct Name {
    Text group{};
    Text name{};
};

struct Declared {
    Text group{};
    Text name{};
    Text kind{};
    Text unit{};
    Text description{};
    bool on = false;
};

struct Counter {
    Text group{};
    Text name{};
    Text unit{};
    std::int64_t value = 0;
    std::int64_t hits = 0;
};

struct Level {
    Text group{};
    Text name{};
    Text unit{};
    std::int64_t value = 0;
    std::int64_t peak = unknown;
};

struct Region {
    Text group{};
    Text name{};
    std::int64_t calls = 0;
    Duration seconds{};
    Duration exclusive_seconds{};
    Duration mpi_seconds{};
    std::int64_t unbalanced = 0;
};

/// A region that a thread is in. The probes analysis adds its time so far.
struct Frame {
    Text group{};
    Text name{};
    std::int32_t thread = 0;
    std::int32_t depth = 0;
    Instant entered_at{};
    Instant resumed_at{};
    Duration mpi_before{};
    bool outermost = false;
    bool open = false;
};

struct Occurrence {
    Text group{};
    Text name{};
    std::int64_t number = 0;
    Instant at{};
    std::int32_t thread = 0;
    Printed message{};
};

#define MPITAP_NAME_COLUMNS(Row)                                                                   \
    MPITAP_COLUMN(Row, group, key, "", "The probe's group"),                                       \
        MPITAP_COLUMN(Row, name, key, "", "Its name")

inline constexpr std::array declared_columns{
    MPITAP_NAME_COLUMNS(Declared),
    MPITAP_COLUMN(Declared, kind, key, "", "counter, level, region or event"),
    MPITAP_COLUMN(Declared, on, max, "", "Whether it was switched on"),
    MPITAP_COLUMN(Declared, unit, max, "", "As declared"),
    MPITAP_COLUMN(Declared, description, max, "", "As declared"),
};
inline constexpr Table declared_table{.name = "probes.declared",
                                      .help = "The probes in the binaries that were loaded",
                                      .columns = declared_columns};

inline constexpr std::array counter_columns{
    MPITAP_NAME_COLUMNS(Counter),
    MPITAP_COLUMN(Counter, value, sum, "", "The total; for an event, how often it occurred"),
    MPITAP_COLUMN(Counter, unit, key, "", "Of the value"),
    MPITAP_COLUMN(Counter, hits, sum, "", "How often the probe was reached"),
};
inline constexpr Table counters_table{
    .name = "probes.counters", .help = "Totals of counters and events", .columns = counter_columns};

inline constexpr std::array level_columns{
    MPITAP_NAME_COLUMNS(Level),
    MPITAP_COLUMN(Level, value, max, "", "The latest"),
    MPITAP_COLUMN(Level, peak, max, "", "The highest"),
    MPITAP_COLUMN(Level, unit, key, "", "Of both"),
};
inline constexpr Table levels_table{
    .name = "probes.levels", .help = "Levels and their high-water marks", .columns = level_columns};

inline constexpr std::array region_columns{
    MPITAP_NAME_COLUMNS(Region),
    MPITAP_COLUMN(Region, calls, sum, "", "How often it was entered"),
    MPITAP_COLUMN(Region, seconds, sum, "seconds", "Time inside; recursion counts once"),
    MPITAP_COLUMN(Region, exclusive_seconds, sum, "seconds", "That, less the regions within it"),
    MPITAP_COLUMN(Region, mpi_seconds, sum, "seconds", "The part of `seconds` that was in MPI"),
    MPITAP_COLUMN(Region, unbalanced, sum, "",
                  "Ends with no beginning, and beginnings with no end"),
};
inline constexpr Table regions_table{
    .name = "probes.regions", .help = "Time in regions", .columns = region_columns};

inline constexpr std::array frame_columns{
    MPITAP_COLUMN(Frame, thread, key, "", "The thread's number within the rank"),
    MPITAP_COLUMN(Frame, depth, key, "", "From 0, for the outermost region"),
    MPITAP_NAME_COLUMNS(Frame),
    MPITAP_COLUMN(Frame, entered_at, max, "seconds", "When it was entered"),
    MPITAP_COLUMN(Frame, resumed_at, max, "seconds", "Since when it has been the innermost"),
    MPITAP_COLUMN(Frame, mpi_before, max, "seconds", "run.threads' seconds when it was entered"),
    MPITAP_COLUMN(Frame, outermost, max, "", "False if the same region is around it"),
    MPITAP_COLUMN(Frame, open, max, "", "Always true"),
};
inline constexpr Table open_table{.name = "probes.open",
                                  .help = "The regions that threads are in, or died in",
                                  .columns = frame_columns,
                                  .vacant_if_zero = "open"};

inline constexpr std::array occurrence_columns{
    MPITAP_COLUMN(Occurrence, at, key, "seconds", "When it occurred"),
    MPITAP_COLUMN(Occurrence, thread, key, "", "The thread's number within the rank"),
    MPITAP_NAME_COLUMNS(Occurrence),
    MPITAP_COLUMN(Occurrence, number, key, "", "Among that thread's of this event, from 1"),
    MPITAP_COLUMN(Occurrence, message, max, "", "Its format, filled in"),
};
inline constexpr Table events_table{.name = "probes.events",
                                    .help = "The latest occurrences of each event",
                                    .columns = occurrence_columns,
                                    .vacant_if_zero = "number"};

#undef MPITAP_NAME_COLUMNS

inline constexpr std::array tables{&counters_table, &levels_table, &regions_table,
                                   &events_table,   &open_table,   &declared_table};

} // namespace mpitap::probes
