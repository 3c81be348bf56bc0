// Calls that cost by their number: polls, flushes, tiny messages, and searches of a long queue.
#include "finding.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::findings {
namespace {

constexpr double many_calls = 1000, many_flushes = 100;
constexpr double polls_for_operation = 10;
constexpr double tiny_bytes = 256;
/// The most that a tiny message is taken to cost each end; the rest is waiting.
constexpr double seconds_for_tiny_message = 5e-6;
constexpr double deep_queue = 500;
/// A receive that takes longer on average has had to search.
constexpr double seconds_for_quick_receive = 2e-6;

bool polls(const Place& place) {
    const std::string_view function = place.function;
    return (place.kind == "completion" &&
            (function.starts_with("MPI_Test") || function == "MPI_Request_get_status")) ||
           (place.kind == "probe" && !function.ends_with("_Probe") &&
            !function.ends_with("_Mprobe")) ||
           function == "MPI_Win_test";
}

/// MPI_Start begins one message either way; other calls may carry one each way.
double bytes_for_message(const Calls& calls) {
    return (calls.place->function == "MPI_Start" ? calls.sent + calls.received
                                                 : std::max(calls.sent, calls.received)) /
           calls.count;
}

bool is_flood(const Calls& calls) {
    return calls.count >= many_calls && calls.place->is_point_to_point() &&
           bytes_for_message(calls) <= tiny_bytes;
}

/// Returns how many receives it has accounted for.
double find_deep_queues(Account& account, Findings& found) {
    Claim claim;
    Ranks deep;
    std::optional<Record> deepest;
    Place place;
    double receives = 0;
    for (const Record& queue : account.run.records("queues.depth")) {
        const double peak = number(queue["peak"]);
        if (peak < deep_queue || text(queue["queue"]) != "unexpected")
            continue;
        Rank* rank = account.find(queue.rank());
        Calls* receive = nullptr;
        for (Calls& calls : rank != nullptr ? std::span(rank->calls) : std::span<Calls>())
            if (calls.place->site == text(queue["peak_site"]) && calls.place->kind != "send" &&
                (calls.place->is_point_to_point() || calls.place->kind == "probe"))
                receive = &calls;
        // Then the queue is only the crest of a flood.
        if (receive != nullptr && is_flood(*receive) && receive->count > 10 * peak &&
            receive->unclaimed < receive->count * seconds_for_quick_receive)
            continue;
        deep.insert(queue.rank());
        if (receive != nullptr) {
            claim.take(*rank, *receive);
            receives += receive->count;
        }
        if (!deepest || peak > number((*deepest)["peak"])) {
            deepest = queue;
            place = receive != nullptr ? *receive->place : Place{.site = text(queue["peak_site"])};
        }
    }
    if (deepest)
        found.push_back(
            {Problem::unexpected_queue, place, stake_of(claim), std::move(deep),
             fmt::format("{} had arrived at rank {} before it asked for them ({}).",
                         wording::rounded_count(number((*deepest)["peak"]), "message"),
                         deepest->rank(), text((*deepest)["basis"])),
             "Post receives earlier and in the order of sending, or hold the senders back."});
    return receives;
}

/// By rank. Calls to MPI_PROC_NULL look like tiny messages but for this.
std::map<std::int64_t, double> messages_sent(Run& run) {
    std::map<std::int64_t, double> sent;
    for (const Record& binding : run.records("transport.bindings"))
        sent[binding.rank()] = 0;
    if (const Sheet* pairs = run.table("transport.peers"))
        for (const std::size_t messages = pairs->at("messages"); const auto& row : pairs->rows)
            sent[integer(row[0])] += number(row[messages]);
    return sent;
}

/// The time of a rank's tiny messages, with their share of the calls that complete requests.
void take_flood(Claim& claim, Rank& rank) {
    double budget = 0, requests = 0, tiny_requests = 0;
    for (Calls& calls : rank.calls) {
        const double started = calls.place->starts_request() ? calls.count : 0;
        requests += started;
        if (is_flood(calls)) {
            const double most = calls.count * seconds_for_tiny_message;
            const double taken = claim.take(rank, calls, most);
            budget += started > 0 ? most - taken : 0;
            tiny_requests += started;
        }
    }
    for (Calls& calls : rank.calls)
        if (budget > 0 && calls.place->kind == "completion")
            budget -= claim.take(rank, calls,
                                 std::min(budget, calls.unclaimed * tiny_requests / requests));
}

void find_floods(Account& account, double queued, Findings& found) {
    const auto sent = messages_sent(account.run);
    std::map<const Place*, double> by_place;
    Ranks senders;
    double messages = 0, bytes = 0;
    for (const Rank& rank : account.ranks) {
        const auto recorded = sent.find(rank.number);
        double left =
            recorded != sent.end() ? recorded->second : std::numeric_limits<double>::max();
        for (const Calls& calls : rank.calls) {
            const double count = std::min(left, calls.count);
            const bool only_receives =
                calls.place->kind == "receive" || (calls.sent == 0 && calls.received > 0);
            if (count < many_calls || !is_flood(calls) || only_receives ||
                calls.sent > count * tiny_bytes)
                continue;
            left -= count;
            messages += count;
            bytes += calls.sent;
            by_place[calls.place] += count;
            senders.insert(senders.end(), rank.number);
        }
    }
    if (messages <= 2 * queued)
        return;
    Claim claim;
    for (Rank& rank : account.ranks)
        take_flood(claim, rank);
    found.push_back(
        {Problem::tiny_messages, most_at(by_place), claim.seconds(), std::move(senders),
         fmt::format("{} of {} on average were sent from {}.",
                     wording::rounded_count(messages, "message"), wording::bytes(bytes / messages),
                     by_place.size() > 1 ? wording::count(by_place.size(), "site") : "there"),
         "Pack them into fewer, larger messages, or use a collective operation."});
}

} // namespace

void find_busy_polling(Account& account, Findings& found) {
    Claim claim;
    double all_polls = 0, all_operations = 0;
    for (Rank& rank : account.ranks) {
        double tests = 0, probes = 0, requests = 0, receives = 0;
        for (const Calls& calls : rank.calls) {
            const Place& place = *calls.place;
            if (calls.count >= many_calls && polls(place))
                (place.kind == "probe" ? probes : tests) += calls.count;
            requests += place.starts_request() ? calls.count : 0;
            receives += place.kind == "receive" ? calls.count : 0;
        }
        // As many polls as this can have found something.
        const double operations = (tests > 0 ? requests : 0) + (probes > 0 ? receives : 0);
        const double own_polls = tests + probes;
        if (own_polls == 0 || own_polls < polls_for_operation * operations)
            continue;
        all_polls += own_polls;
        all_operations += operations;
        for (Calls& calls : rank.calls)
            if (calls.count >= many_calls && polls(*calls.place))
                claim.take(rank, calls);
    }
    if (claim.seconds() > 0)
        found.push_back(
            {Problem::busy_polling, claim.place(), claim.seconds(), claim.ranks(),
             fmt::format(
                 "{} for {}, so nearly all found nothing. Time between them counts as work.",
                 wording::rounded_count(all_polls, "poll"),
                 wording::rounded_count(all_operations, "operation")),
             "Do more work between polls; if there is none, block, and see who is late."});
}

void find_flush_per_put(Account& account, Findings& found) {
    using Window = std::pair<std::int64_t, std::string_view>;
    struct Flushes {
        double count = 0, operations = 0, seconds = 0;
    };
    std::map<std::pair<Window, bool>, Flushes> flushed; // Local flushes are apart.
    for (const Record& row : account.run.records("rma.epochs"))
        if (const std::string_view kind = text(row["kind"]); kind.starts_with("flush")) {
            Flushes& flushes = flushed[{{row.rank(), text(row["window"])}, kind == "flush_local"}];
            flushes.count += number(row["epochs"]);
            flushes.operations += number(row["operations"]);
            flushes.seconds += number(row["seconds"]);
        }
    std::erase_if(flushed, [](const auto& entry) {
        const Flushes& flushes = entry.second;
        return flushes.count < many_flushes ||
               std::abs(flushes.operations / flushes.count - 1) > 0.5;
    });
    if (flushed.empty())
        return;

    // What fetches a value needs its flush before the value can be used.
    std::map<Window, double> puts_over_fetches;
    for (const Record& row : account.run.records("rma.targets")) {
        std::string_view function = text(row["function"]);
        function.remove_suffix(function.ends_with("_c") ? 2 : 0);
        const bool puts = function == "MPI_Put" || function == "MPI_Rput" ||
                          function == "MPI_Accumulate" || function == "MPI_Raccumulate";
        puts_over_fetches[{row.rank(), text(row["window"])}] +=
            (puts ? 1 : -1) * number(row["calls"]);
    }
    Claim claim;
    Flushes all;
    for (const auto& [key, flushes] : flushed) {
        const auto& [window, local] = key;
        Rank* rank = account.find(window.first);
        if (rank == nullptr || puts_over_fetches[window] <= 0)
            continue;
        all.count += flushes.count;
        all.operations += flushes.operations;
        double left = flushes.seconds;
        for (Calls& calls : rank->calls)
            if (const std::string_view function = calls.place->function;
                calls.count >= many_flushes && function.starts_with("MPI_Win_flush") &&
                function.starts_with("MPI_Win_flush_local") == local)
                left -= claim.take(*rank, calls, left);
    }
    if (claim.seconds() > 0)
        found.push_back({Problem::flush_per_put, claim.place(), claim.seconds(), claim.ranks(),
                         fmt::format("{:.0f} flushes completed {:.0f} accesses, mostly puts.",
                                     all.count, all.operations),
                         "Issue many puts and flush once, so that they travel together."});
}

void find_deep_queues_and_floods(Account& account, Findings& found) {
    find_floods(account, find_deep_queues(account, found), found);
}

} // namespace mpitap::findings
