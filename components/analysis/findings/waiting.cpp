// Ranks that wait for others: because their work is uneven, or because it does not overlap.
#include "finding.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::findings {
namespace {

/// Time outside MPI that goes to making a call and timing it, and is no work.
constexpr double seconds_around_call = 250e-9;
// A slow network. What calls take beyond this is waiting.
constexpr double slow_seconds_for_call = 100e-6, slow_seconds_for_byte = 10e-9;
/// Making a communicator or a window takes several rounds, and maps memory.
constexpr double slow_seconds_for_management = 10e-3;

double work_of(const Rank& rank) {
    double calls = 0;
    for (const Calls& some : rank.calls)
        calls += some.count;
    return std::max(0.0, rank.useful - rank.trailing - calls * seconds_around_call);
}

/// Takes `seconds` from the calls in which `rank` spent more than `busiest` did, the slowest first.
void take_waiting(Claim& claim, Rank& rank, const std::map<const Place*, double>& busiest,
                  double seconds) {
    if (seconds <= 0)
        return;
    std::vector<std::pair<double, Calls*>> candidates;
    for (Calls& calls : rank.calls)
        if (calls.unclaimed > 0 && calls.place->kind != "local")
            candidates.emplace_back(calls.seconds / calls.count, &calls);
    std::ranges::make_heap(candidates);
    for (; seconds > 0 && !candidates.empty(); candidates.pop_back()) {
        std::ranges::pop_heap(candidates);
        Calls& calls = *candidates.back().second;
        const auto theirs = busiest.find(calls.place);
        const double excess = calls.unclaimed - (theirs != busiest.end() ? theirs->second : 0);
        seconds -= claim.take(rank, calls, std::min(seconds, excess));
    }
}

/// Who kept the others waiting longest at a place, by the event log.
struct Culprit {
    std::int64_t rank = 0;
    std::string call{}; ///< "MPI_Send at halo.c:14"
    double share = 0;   ///< Of all the waiting there.
};

std::optional<Culprit> culprit_at(Run& run, const Place& place,
                                  std::optional<std::int64_t> suspect = {}) {
    std::map<std::tuple<std::int64_t, std::string_view, std::string_view>, double> causes;
    double all = 0;
    for (const Record& wait : run.records("waits.causes"))
        if (text(wait["site"]) == place.site && known(wait["cause_function"])) {
            all += number(wait["seconds"]);
            if (const auto rank = integer(wait["cause_rank"]); suspect.value_or(rank) == rank)
                causes[{rank, text(wait["cause_function"]), text(wait["cause_site"])}] +=
                    number(wait["seconds"]);
        }
    if (causes.empty())
        return std::nullopt;
    const auto& [cause, seconds] = largest(causes);
    const auto& [rank, function, site] = cause;
    return Culprit{rank, fmt::format("{} at {}", function, wording::brief_site(site)),
                   seconds / all};
}

struct Worker {
    Rank* rank;
    double work; ///< As it would be on a core of its own.
};

/// Whether the first of `workers` holds up ranks that are even among themselves. Of two ranks one
/// always does, so it must also be alone in working, or be late once rather than at every step.
bool stands_alone(const std::vector<Worker>& workers, const Claim& claim) {
    const double first = workers[0].work, second = workers[1].work, last = workers.back().work;
    if (workers.size() > 2)
        return first - second >= 0.75 * (first - last);
    const Calls* waited = workers[1].rank->calls_at(claim.place().function, claim.place().site);
    return second < 0.1 * first || (waited != nullptr && 2 * waited->longest > claim.seconds());
}

Finding describe_uneven(Run& run, const std::vector<Worker>& workers, const Claim& claim) {
    const auto outside = [](const Worker& one) { return one.rank->useful - one.rank->trailing; };
    double all = 0;
    for (const Worker& worker : workers)
        all += outside(worker);
    const std::int64_t busiest = workers.front().rank->number;
    const double most = outside(workers.front()), count = static_cast<double>(workers.size());
    const auto culprit = culprit_at(run, claim.place(), busiest);

    Finding finding{Problem::load_imbalance, claim.place(), claim.seconds(), claim.ranks(), {}, {}};
    if (stands_alone(workers, claim)) {
        finding.problem = Problem::late_rank;
        finding.evidence =
            fmt::format("Rank {} spends {} outside MPI, and {} {}.", busiest,
                        wording::seconds(most), count > 2 ? "the mean of the others" : "the other",
                        wording::seconds((all - most) / (count - 1)));
        finding.next_step =
            culprit
                ? fmt::format("Shorten or share out what rank {} does before {}.", busiest,
                              culprit->call)
                : fmt::format("Shorten or share out what rank {} does alone{}.", busiest,
                              run.trace() == nullptr ? "; 'mpitap run --trace' shows where" : "");
    } else {
        finding.evidence =
            fmt::format("Rank {} computes for {}, the mean rank for {}, and rank {} for {}.",
                        busiest, wording::seconds(most), wording::seconds(all / count),
                        workers.back().rank->number, wording::seconds(outside(workers.back())));
        finding.next_step =
            culprit ? fmt::format("Give rank {} less to do before {}.", busiest, culprit->call)
                    : fmt::format("Spread the work more evenly: give rank {} less.", busiest);
    }
    return finding;
}

/// Seconds of waiting that nothing else has explained, in one rank's calls.
using Waits = std::map<Calls*, double>;

std::map<std::int64_t, Waits> logged_waits(Account& account, const Crowding& crowding) {
    std::map<std::int64_t, Waits> by_rank;
    for (const Record& wait : account.run.records("waits.causes")) {
        Rank* rank = account.find(wait.rank());
        if (rank == nullptr || !known(wait["cause_function"]) ||
            crowding.ranks.contains(integer(wait["cause_rank"])))
            continue;
        if (Calls* calls = rank->calls_at(text(wait["function"]), text(wait["site"])))
            by_rank[rank->number]
                .try_emplace(calls, calls->unclaimed - calls->seconds)
                .first->second += number(wait["seconds"]);
    }
    return by_rank;
}

double transfer(const Calls& calls) {
    return calls.count * (calls.place->kind == "management" ? slow_seconds_for_management
                                                            : slow_seconds_for_call) +
           (calls.sent + calls.received) * slow_seconds_for_byte;
}

bool synchronizes_window(const Place& place) {
    return place.kind == "rma" && place.function.starts_with("MPI_Win_");
}

bool can_wait(const Place& place) {
    // The time of spawning goes to starting processes.
    if (place.kind == "management")
        return !place.function.starts_with("MPI_Comm_spawn");
    return place.is_point_to_point() || place.kind == "collective" || place.kind == "completion" ||
           place.kind == "probe" || synchronizes_window(place);
}

/// The most that any rank's one-sided accesses take. Their targets wait for them too.
double longest_accesses(const Account& account) {
    double longest = 0;
    for (const Rank& rank : account.ranks) {
        double own = 0;
        for (const Calls& calls : rank.calls)
            if (calls.place->kind == "rma" && !synchronizes_window(*calls.place))
                own += transfer(calls);
        longest = std::max(longest, own);
    }
    return longest;
}

Waits slow_calls(Rank& rank, double accesses) {
    // Any completion call may have had to move all that the rank started.
    double started = 0;
    for (const Calls& calls : rank.calls)
        started += calls.place->starts_request() ? transfer(calls) : 0;
    Waits waits;
    for (Calls& calls : rank.calls) {
        const Place& place = *calls.place;
        const double excess = calls.unclaimed - transfer(calls) -
                              (place.kind == "completion" ? started : 0) -
                              (synchronizes_window(place) ? accesses : 0);
        if (excess > 0 && can_wait(place))
            waits[&calls] = excess;
    }
    return waits;
}

/// Takes the same part of each, so that the largest stays so.
void take_up_to(double most, const Waits& waits, Rank& rank, Claim& claim) {
    double all = 0;
    for (const auto& [calls, seconds] : waits)
        all += std::max(seconds, 0.0);
    if (all > 0 && most > 0)
        for (const auto& [calls, seconds] : waits)
            claim.take(rank, *calls, seconds * std::min(1.0, most / all));
}

/// Waiting at one line is one finding, in the words of its larger part.
void add_or_merge(Findings& found, Finding late) {
    for (Finding& other : found)
        if (other.problem <= Problem::late_rank && other.place.function == late.place.function &&
            other.place.site == late.place.site) {
            if (other.seconds < late.seconds)
                std::swap(other, late);
            // Every rank waits a little, which is no reason to name it.
            if (4 * late.seconds.value_or(0) >= other.seconds)
                other.on.merge(late.on);
            other.seconds = other.seconds.value_or(0) + late.seconds.value_or(0);
            return;
        }
    found.push_back(std::move(late));
}

} // namespace

void find_uneven_work(Account& account, Crowding& crowding, Findings& found) {
    std::vector<Worker> workers;
    double most_crowded = 0;
    for (Rank& rank : account.ranks)
        if (rank.comparable) {
            const double work = work_of(rank);
            workers.push_back({&rank, work * crowding.core_for(rank.number)});
            most_crowded = std::max(most_crowded, work);
        }
    if (workers.size() < 2)
        return;
    std::ranges::stable_sort(workers,
                             [](const Worker& a, const Worker& b) { return a.work > b.work; });
    std::map<const Place*, double> busiest;
    for (const Calls& calls : workers.front().rank->calls)
        busiest[calls.place] = calls.seconds;

    Claim claim;
    for (Rank& rank : account.ranks) {
        if (!rank.comparable)
            continue;
        const double useful = rank.useful - rank.trailing;
        const double waited = most_crowded - useful - rank.claimed;
        const double anyway =
            workers.front().work - (useful + rank.claimed) * crowding.core_for(rank.number);
        take_waiting(claim, rank, busiest, std::min(waited, anyway));
        take_waiting(crowding.claim, rank, busiest, waited - std::max(anyway, 0.0));
    }
    if (claim.seconds() > 0)
        found.push_back(describe_uneven(account.run, workers, claim));
}

void find_ranks_late_in_turn(Account& account, const Crowding& crowding, Findings& found) {
    Run& run = account.run;
    const bool logged = run.table("waits.causes") != nullptr;
    // Without a log, the waiting could be for a rank whose work is unknown.
    if (!logged && !account.left_out.empty())
        return;

    // Ranks that share a core are late in turn because of that.
    const auto has_core = [&](const Rank& rank) { return !crowding.ranks.contains(rank.number); };
    double all_work = 0;
    for (const Rank& rank : account.ranks)
        all_work += has_core(rank) ? work_of(rank) : 0;
    auto waits = logged_waits(account, crowding);
    const double accesses = longest_accesses(account);
    Claim claim;
    // A rank cannot have waited for more work than the others did.
    for (Rank& rank : account.ranks)
        if (has_core(rank))
            take_up_to(all_work - work_of(rank) - rank.claimed,
                       logged ? waits[rank.number] : slow_calls(rank, accesses), rank, claim);
    if (claim.seconds() <= 0)
        return;
    Finding late{Problem::late_rank,
                 claim.place(),
                 claim.seconds(),
                 claim.ranks(),
                 "Calls take longer than their data and uneven work explain, as when ranks are "
                 "late in turn.",
                 "See who is late, and for which line, with 'mpitap run --trace'."};
    if (const auto culprit = culprit_at(run, claim.place())) {
        late.evidence =
            fmt::format("{} of the waiting there is for rank {} to reach {}.",
                        wording::percent(100 * culprit->share), culprit->rank, culprit->call);
        late.next_step = "Even out each step's work, or let the ranks work while they wait.";
    }
    add_or_merge(found, std::move(late));
}

} // namespace mpitap::findings
