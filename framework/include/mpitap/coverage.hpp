/// @file
/// How much of what the ranks did is on record, for analyses that reason from what is absent.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>

namespace mpitap::coverage {

/// The ranks that never paused.
inline std::set<std::int64_t> unpaused(Run& run) {
    std::set<std::int64_t> ranks;
    for (const Record& rank : run.records("run.ranks"))
        if (number(rank["paused_seconds"]) == 0)
            ranks.insert(rank.rank());
    return ranks;
}

/// The ranks whose every call is in timing.calls.
inline std::set<std::int64_t> fully_timed(Run& run) {
    const auto candidates = unpaused(run);
    std::set<std::int64_t> ranks;
    for (const Record& setting : run.records("run.parameters"))
        if (text(setting["name"]) == "module_timing_skip" && text(setting["value"]).empty() &&
            candidates.contains(setting.rank()))
            ranks.insert(setting.rank());
    // A module that is compiled in has parameters even when it is off.
    std::set<std::int64_t> timed;
    for (const Record& calls : run.records("timing.calls"))
        if (ranks.contains(calls.rank()))
            timed.insert(calls.rank());
    return timed;
}

/// False if a note says that some table may lack something.
inline bool tables_are_whole(Run& run) {
    const auto notes = run.records("run.notes");
    return std::all_of(notes.begin(), notes.end(), [](const Record& note) {
        return text(note["note"]).starts_with("the event log ");
    });
}

/// By rank: how many threads can have been in MPI at once.
inline std::map<std::int64_t, double> callers(Run& run) {
    std::map<std::int64_t, double> threads;
    for (const Record& thread : run.records("run.threads"))
        ++threads[thread.rank()];
    for (const Record& rank : run.records("run.ranks"))
        if (double& count = threads[rank.rank()]; count == 0 || rank["concurrent"] != Value(true))
            count = 1;
    return threads;
}

} // namespace mpitap::coverage
