// Requests that a rank never completed.
#include "finding.hpp"

#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::findings {
namespace {

/// How many more requests the rank started than its calls can have completed.
double never_completed(const Rank& rank) {
    double count = 0;
    for (const Calls& calls : rank.calls) {
        const std::string_view function = calls.place->function;
        if (calls.place->starts_request() && !function.starts_with("MPI_Start"))
            count += calls.count;
        else if (calls.place->kind != "completion" || function == "MPI_Cancel")
            continue;
        else if (function.ends_with("all") || function.ends_with("some"))
            return 0;
        else
            count -= calls.count;
    }
    return count;
}

} // namespace

void find_leaked_requests(Account& account, Findings& found) {
    Run& run = account.run;
    Ranks finished, leaking;
    for (const Record& rank : run.records("run.ranks"))
        if (text(rank["state"]) == "finished")
            finished.insert(finished.end(), rank.rank());

    std::map<std::pair<std::string_view, std::string_view>, double> by_place;
    std::map<std::int64_t, double> on_record;
    for (const Record& request : run.records("run.requests"))
        if (finished.contains(request.rank())) {
            ++by_place[{text(request["function"]), text(request["site"])}];
            ++on_record[request.rank()];
            leaking.insert(request.rank());
        }

    // A send that was over at once has no request of its own, so it is missed only by counting.
    const auto counted =
        coverage::tables_are_whole(run) ? coverage::fully_timed(run) : std::set<std::int64_t>{};
    for (const Rank& rank : account.ranks) {
        const double unseen = never_completed(rank) - on_record[rank.number];
        if (unseen <= 0 || !finished.contains(rank.number) || !counted.contains(rank.number))
            continue;
        std::map<const Place*, double> sends;
        for (const Calls& calls : rank.calls)
            if (calls.place->starts_request() && calls.place->kind == "send")
                sends[calls.place] = calls.count;
        if (const Place likeliest = most_at(sends); !sends.empty()) {
            by_place[{likeliest.function, likeliest.site}] += unseen;
            leaking.insert(rank.number);
        }
    }
    if (by_place.empty())
        return;

    double all = 0;
    for (const auto& [place, count] : by_place)
        all += count;
    const auto& [place, count] = largest(by_place);
    found.push_back(
        {Problem::leaked_requests,
         {place.first, place.second},
         std::nullopt,
         std::move(leaking),
         fmt::format("MPI ended with {} never completed{}.", wording::rounded_count(all, "request"),
                     count < all ? fmt::format(", {:.0f} of them from there", count) : ""),
         "Wait for or free each one; cancel a receive first if nothing will come."});
}

} // namespace mpitap::findings
