// The bytes of a rank's file: a Header, then records. docs/run-directory.md describes the whole.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap::store {

/// Each version so far only adds to the one before, so one reader serves them all.
inline constexpr std::uint32_t format_version = 3;
inline constexpr std::array<char, 8> magic{'m', 'p', 'i', 't', 'a', 'p', '\r', '\n'};

/// A record's id is its offset in the file divided by this.
inline constexpr std::size_t granule = 8;

/// Three clocks read together. Two anchors give the rate of the ticks.
struct Anchor {
    std::int64_t ticks;
    std::int64_t monotonic_ns;
    std::int64_t realtime_ns;
};

enum class Phase : std::uint32_t { before_start, running, finished };

struct Header {
    std::array<char, 8> magic;
    std::uint32_t version;
    Phase phase;
    std::uint64_t used; ///< Records end here.
    std::int32_t rank;
    std::int32_t size;

    std::int64_t pid;
    std::int64_t process_start; ///< Tells this process from a later one with its pid.
    Text machine;               ///< Equal wherever `pid` means the same process.
    Text host;
    Text program;
    Text mpi;
    Text clock;
    Text local_file; ///< The node-local file of which this is a copy; zero when it is up to date.

    Anchor first;
    std::array<Anchor, 2> latest; ///< Written in turn, so that one is always whole.
    std::uint32_t latest_index;
    std::uint32_t incomplete; ///< Nonzero once records could not be stored.
    std::int64_t refresh_ns;  ///< How often `latest` is renewed in this file.

    std::uint32_t concurrent; ///< Nonzero under MPI_THREAD_MULTIPLE.
    std::int32_t threads;     ///< The program's own, at `latest`.

    // In ticks; unknown until they happen.
    std::int64_t started;  ///< MPI had started.
    std::int64_t stopping; ///< MPI began to end.
    std::int64_t paused_since;
    std::int64_t paused_ticks;
};

/// A row's type is the id of its table's record, which is larger than any of these.
enum class RecordType : std::uint32_t {
    padding,
    text,
    table,
    object,
    site,
    label,
    numbers,
    note_type
};

struct RecordHead {
    std::uint32_t payload; ///< Bytes that follow; the next record starts at a granule.
    RecordType type;
};

/// An executable or shared library, as it was when the program ran.
struct ObjectRecord {
    Text path;
    Text fingerprint;
};

struct SiteRecord {
    Text function;
    std::uint32_t object;  ///< Zero for code that belongs to no file.
    std::uint64_t address; ///< The return address, as the object's own tables count.
};

/// In place of a return address, which never has the mark: a ScriptLineRecord's id, shifted.
inline constexpr std::uint64_t script_line_mark = 1ULL << 47;
inline constexpr int script_line_shift = 12;

/// A line of a Python script. Its type is `object`.
struct ScriptLineRecord {
    ObjectRecord script; ///< With no fingerprint if it may have changed since it was compiled.
    Text caller;
    std::int32_t line; ///< Zero if no line made the call.
};

struct LabelRecord {
    Text name; ///< Given by MPI or by the program; zero if it has none.
    SiteId created_at;
    std::int32_t ordinal; ///< Among those made at that site, from 1; negative for "and later".
};

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
    return (size + step - 1) / step * step;
}

} // namespace mpitap::store
