#include "account.hpp"

#include <mpitap/coverage.hpp>

namespace mpitap::findings {
namespace {

/// By this part of the run, the spans that two ranks recorded may differ and still be compared.
constexpr double span_tolerance = 0.02;

} // namespace

Calls* Rank::calls_at(std::string_view function, std::string_view site) {
    const auto key = [](const Calls& one) {
        return std::pair(one.place->function, one.place->site);
    };
    const auto found = std::ranges::partition_point(
        calls, [&](const Calls& one) { return key(one) < std::pair(function, site); });
    return found != calls.end() && key(*found) == std::pair(function, site) ? &*found : nullptr;
}

Account::Account(Run& whole) : run(whole) {
    for (const auto& [number, time] : coverage::times(run)) {
        ranks.push_back({.number = number,
                         .callers = time.callers,
                         .elapsed = time.recorded / time.callers,
                         .useful = std::max(0.0, time.recorded - time.in_mpi) / time.callers});
        runtime = std::max(runtime, ranks.back().elapsed);
    }
    if (!ranks.empty())
        add_calls(*run.table("timing.calls"));
    allow_for_unfinished();
    choose_comparable();
}

Rank* Account::find(std::int64_t rank) {
    const auto found =
        std::ranges::partition_point(ranks, [&](const Rank& one) { return one.number < rank; });
    return found != ranks.end() && found->number == rank ? &*found : nullptr;
}

/// The table is in the order of rank, function and site, and so each rank's calls are.
void Account::add_calls(const Sheet& calls) {
    const std::size_t owner = calls.at("rank"), function = calls.at("function"),
                      site = calls.at("site"), kind = calls.at("kind"), count = calls.at("calls"),
                      time = calls.at("seconds"), sent = calls.at("bytes_sent"),
                      received = calls.at("bytes_received"), longest = calls.at("max_seconds");
    for (Rank& each : ranks)
        each.calls.reserve(calls.rows.size() / ranks.size());
    Rank* rank = nullptr;
    auto next = places_.begin();
    for (const auto& row : calls.rows) {
        if (rank == nullptr || rank->number != integer(row[owner]))
            rank = find(integer(row[owner]));
        const Place place{text(row[function]), text(row[site]), text(row[kind])};
        const bool ends = place.function == "MPI_Finalize";
        if (rank == nullptr || (place.kind == "setup" && !ends))
            continue;
        next = places_.try_emplace(next, {place.function, place.site}, place);
        // Of finalizing, only the wait for the last rank belongs to the run.
        const double seconds = ends ? runtime - rank->elapsed : number(row[time]);
        rank->calls.push_back({&(next++)->second, number(row[count]), number(row[sent]),
                               number(row[received]), ends ? seconds : number(row[longest]),
                               seconds, seconds});
    }
}

/// What a rank has been doing since it last entered MPI is for the `hang` analysis to explain.
void Account::allow_for_unfinished() {
    std::map<std::int64_t, double> last_seen;
    for (const Record& rank : run.records("run.ranks"))
        if (text(rank["state"]) != "finished")
            last_seen[rank.rank()] = number(rank["last_seen_at"]);
    if (last_seen.empty())
        return;
    for (const Record& thread : run.records("run.threads")) {
        Rank* rank = find(thread.rank());
        if (rank == nullptr || !last_seen.contains(rank->number))
            continue;
        const double since = last_seen[rank->number] - number(thread["entered_at"]);
        if (text(thread["waiting"]) == "outside")
            rank->trailing = std::min(rank->trailing > 0 ? rank->trailing : rank->useful, since);
        else if (Calls* open = rank->calls_at(text(thread["function"]), text(thread["site"])))
            open->unclaimed = open->seconds =
                open->place->kind == "setup" ? 0 : std::max(0.0, open->seconds - since);
    }
}

void Account::choose_comparable() {
    const bool lost_rows = coverage::lacks(run, coverage::Lack::rows);
    const auto skipping = coverage::untimed_kinds(run);
    const auto all = run.records("run.ranks");
    double least_paused = std::numeric_limits<double>::infinity();
    for (const Record& row : all)
        if (find(row.rank()) != nullptr)
            least_paused = std::min(least_paused, number(row["paused_seconds"]));
    const double tolerance = span_tolerance * runtime;
    const auto obstacle = [&](const Rank* rank, const Record& row) -> std::string_view {
        if (rank == nullptr || rank->elapsed <= 0 || skipping.contains(rank->number))
            return "calls were not timed";
        if (lost_rows)
            return "rows may be lost";
        if (rank->callers > 1)
            return "several threads communicated";
        if (number(row["paused_seconds"]) - least_paused > tolerance)
            return "recording was paused";
        if (text(row["state"]) != "finished" && runtime - rank->elapsed > 5 * tolerance)
            return "the record ends early";
        return "";
    };
    Ranks on_record;
    for (const Record& row : all) {
        on_record.insert(on_record.end(), row.rank());
        Rank* rank = find(row.rank());
        if (const std::string_view why = obstacle(rank, row); why.empty())
            rank->comparable = true;
        else
            left_out[why].insert(row.rank());
    }
    const auto size = static_cast<std::int64_t>(coverage::job_size(run));
    if (size > std::ssize(all))
        left_out["nothing was recorded"] = coverage::missing_ranks(on_record, size);
}

double Claim::take(Rank& rank, Calls& calls, double most) {
    const double taken = std::min(calls.unclaimed, most);
    if (taken <= 0)
        return 0;
    calls.unclaimed -= taken;
    rank.claimed += taken;
    seconds_ += taken / rank.callers;
    ranks_.insert(ranks_.end(), rank.number);
    by_place_[calls.place] += taken;
    return taken;
}

} // namespace mpitap::findings
