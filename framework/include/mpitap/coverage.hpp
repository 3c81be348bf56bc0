/// @file
/// How much of what the ranks did is on record, for analyses that reason from what is absent.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>

namespace mpitap::coverage {

/// What a note says that the records lack: the column `lacks` of run.notes.
enum class Lack : std::uint8_t {
    nothing,
    events,  ///< Of the event log; the tables are whole.
    figures, ///< Perhaps: a rank gave a warning.
    rows,    ///< Of any table, on a rank that is on record.
    ranks,
};
/// Its values in a table, in order.
constexpr std::string_view words_of(Lack /*tag*/) {
    return "nothing,events,figures,rows,ranks";
}

/// Whether some note says so.
inline bool lacks(Run& run, Lack lack) {
    const auto notes = run.records("run.notes");
    return std::any_of(notes.begin(), notes.end(),
                       [&](const Record& note) { return text(note["lacks"]) == word_of(lack); });
}

/// How many ranks the job had, on record or not.
inline std::size_t job_size(Run& run) {
    const Sheet& ranks = *run.whole().table("run.ranks");
    auto size = static_cast<double>(ranks.rows.size());
    if (const auto column = ranks.find("job_size"))
        for (const auto& row : ranks.rows)
            size = std::max(size, number(row[*column]));
    return static_cast<std::size_t>(size);
}

/// The ranks of a job of `size` that are not `present`.
inline std::set<std::int64_t> missing_ranks(const std::set<std::int64_t>& present,
                                            std::int64_t size) {
    std::set<std::int64_t> missing;
    for (std::int64_t rank = 0; rank < size; ++rank)
        if (!present.contains(rank))
            missing.insert(missing.end(), rank);
    return missing;
}

/// The ranks that recorded `table`, even if they had nothing to put in it.
inline std::set<std::int64_t> ranks_with(Run& run, std::string_view table) {
    std::set<std::int64_t> ranks;
    if (const Sheet* listed = run.table("run.tables"))
        for (const std::size_t name = listed->at("table"); const auto& row : listed->rows)
            if (text(row[name]) == table)
                ranks.insert(ranks.end(), integer(row.front()));
    return ranks;
}

/// "over all ranks" or "over 2 of 4 ranks", for a title above sums of `table`.
inline std::string over(Run& run, std::string_view table) {
    const std::size_t covered = ranks_with(run, table).size();
    const std::size_t all = job_size(run);
    return covered >= all
               ? "over all ranks"
               : "over " + std::to_string(covered) + " of " + std::to_string(all) + " ranks";
}

/// ", over 2 of 4 ranks", for a sentence; nothing if `table` covers them all.
inline std::string unless_all(Run& run, std::string_view table) {
    const std::string phrase = over(run, table);
    return phrase.starts_with("over all") ? "" : ", " + phrase;
}

/// By rank: the kinds of call that `timing` was told to leave out, if any.
inline std::map<std::int64_t, std::string_view> untimed_kinds(Run& run) {
    std::map<std::int64_t, std::string_view> kinds;
    if (const Sheet* settings = run.table("run.parameters"))
        for (const std::size_t name = settings->at("name"); const auto& row : settings->rows)
            if (const Record setting(*settings, row);
                text(row[name]) == "module_timing_skip" && !text(setting["value"]).empty())
                kinds[setting.rank()] = text(setting["value"]);
    return kinds;
}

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
    const auto skipping = untimed_kinds(run);
    auto timed = ranks_with(run, "timing.calls");
    std::erase_if(timed, [&](std::int64_t rank) {
        return !candidates.contains(rank) || skipping.contains(rank);
    });
    return timed;
}

/// Ranks that are not on record do not count.
inline bool all_finished(Run& run) {
    return std::ranges::all_of(run.records("run.ranks"), [](const Record& rank) {
        return text(rank["state"]) == "finished";
    });
}

/// By rank: its last sign of life.
inline std::map<std::int64_t, double> last_seen_at(Run& run) {
    std::map<std::int64_t, double> times;
    for (const Record& rank : run.records("run.ranks"))
        times[rank.rank()] = number(rank["last_seen_at"]);
    return times;
}

/// False if a note says that some table may lack something.
inline bool tables_are_whole(Run& run) {
    return !lacks(run, Lack::figures) && !lacks(run, Lack::rows) && !lacks(run, Lack::ranks);
}

/// By rank and thread: its time in MPI, with a call that has not returned. `table` is run.threads,
/// or run.outer_calls for the threads that are in a callback. Run format 1 has no such figure.
inline std::map<std::pair<std::int64_t, Value>, double>
thread_seconds(Run& run, std::string_view table = "run.threads") {
    if (const Sheet* threads = run.table(table); threads == nullptr || !threads->find("seconds"))
        return {};
    auto last_seen = last_seen_at(run);
    std::map<std::pair<std::int64_t, Value>, double> seconds;
    for (const Record& thread : run.records(table))
        seconds[{thread.rank(), thread["thread"]}] =
            number(thread["seconds"]) +
            (text(thread["waiting"]) != "outside"
                 ? last_seen[thread.rank()] - number(thread["entered_at"])
                 : 0);
    return seconds;
}

/// The same, less what a thread may have spent on local calls and on starting and ending MPI.
/// Calls are not recorded by thread, so that is judged by the kind of its latest.
inline std::map<std::pair<std::int64_t, Value>, double> communicating_seconds(Run& run) {
    auto seconds = thread_seconds(run);
    const Sheet* calls = run.table("timing.calls");
    if (calls == nullptr || seconds.empty())
        return seconds;
    std::map<std::string_view, std::string_view> kinds;
    std::map<std::int64_t, double> local, setup;
    const std::size_t function = calls->at("function"), kind = calls->at("kind"),
                      time = calls->at("seconds");
    for (const auto& row : calls->rows)
        if (const std::string_view word = text(row[kind]); word == "local" || word == "setup") {
            kinds[text(row[function])] = word;
            (word == "local" ? local : setup)[integer(row.front())] += number(row[time]);
        }
    for (const Record& thread : run.records("run.threads"))
        if (const auto latest = kinds.find(text(thread["function"])); latest != kinds.end()) {
            double& own = seconds[{thread.rank(), thread["thread"]}];
            own = std::max(0.0, own - local[thread.rank()] -
                                    (latest->second == "setup" ? setup[thread.rank()] : 0));
        }
    return seconds;
}

/// By rank: how many threads can have been communicating at once. Those that together did so for a
/// thousandth of the run are not counted.
inline std::map<std::int64_t, double> callers(Run& run) {
    constexpr double negligible_part = 0.001;
    std::map<std::int64_t, double> threads, negligible;
    for (const Record& thread : run.records("run.threads"))
        ++threads[thread.rank()];
    for (const Record& rank : run.records("run.ranks"))
        if (double& count = threads[rank.rank()]; count <= 1 || rank["concurrent"] != Value(true))
            count = 1;
        else
            negligible[rank.rank()] = negligible_part * number(rank["seconds"]);
    if (negligible.empty())
        return threads;
    std::multimap<double, std::int64_t> least_first;
    for (const auto& [thread, seconds] : communicating_seconds(run))
        least_first.emplace(seconds, thread.first);
    for (const auto& [seconds, rank] : least_first)
        if (threads[rank] > 1 && (negligible[rank] -= seconds) >= 0)
            --threads[rank];
    return threads;
}

/// A rank's time between starting and ending MPI, less its pauses, summed over its callers().
struct Time {
    double callers = 1;
    double recorded = 0;
    double in_mpi = 0; ///< A call from a callback is not counted again in the call around it.
};

/// For each rank that ran `timing`.
inline std::map<std::int64_t, Time> times(Run& run) {
    const auto timed = ranks_with(run, "timing.calls");
    const auto threads = callers(run);
    std::map<std::int64_t, Time> times;
    for (const Record& rank : run.records("run.ranks"))
        if (const double count = threads.at(rank.rank()); timed.contains(rank.rank()))
            times[rank.rank()] = {
                count, count * (number(rank["seconds"]) - number(rank["paused_seconds"]))};
    if (times.empty())
        return times;

    auto by_thread = thread_seconds(run);
    for (const auto& [thread, seconds] : thread_seconds(run, "run.outer_calls"))
        by_thread[thread] = std::max(by_thread[thread], seconds);
    std::map<std::int64_t, double> outermost;
    for (const auto& [thread, seconds] : by_thread)
        outermost[thread.first] += seconds;

    const Sheet& calls = *run.table("timing.calls");
    const std::size_t rank = calls.at("rank"), kind = calls.at("kind"), time = calls.at("seconds");
    auto current = times.end();
    for (const auto& row : calls.rows) {
        if (current == times.end() || current->first != integer(row[rank]))
            current = times.try_emplace(integer(row[rank])).first;
        if (text(row[kind]) == "setup")
            outermost[current->first] -= number(row[time]);
        else
            current->second.in_mpi += number(row[time]);
    }
    // A thread's own total also has the calls that only other modules observed.
    for (auto& [number, own] : times)
        if (outermost[number] > 0)
            own.in_mpi = std::min(own.in_mpi, outermost[number]);
    return times;
}

} // namespace mpitap::coverage
