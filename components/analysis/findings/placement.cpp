// Faults of the launch rather than of the program: shared cores, and TCP within a host.
#include "finding.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::findings {
namespace {

// The most that TCP is taken to cost each end; the rest is waiting.
constexpr double tcp_seconds_for_message = 50e-6, tcp_seconds_for_byte = 1e-9;

struct Traffic {
    double messages = 0, local_tcp = 0, local_tcp_bytes = 0;
};

} // namespace

Crowding::Crowding(Run& run) {
    // To fill every hardware thread of a host is a choice, and often a good one.
    for (const Record& row : run.records("transport.crowding"))
        if (row["cpus"] < row["sharers"] || row["host_has_room"] == Value(true))
            ranks.emplace(row.rank(), row);
}

double Crowding::core_for(std::int64_t rank) const {
    const auto found = ranks.find(rank);
    return found != ranks.end() ? number(found->second["cores"]) / number(found->second["sharers"])
                                : 1;
}

void find_shared_cores(Account& account, Crowding& crowding, Findings& found) {
    if (crowding.ranks.empty())
        return;
    Ranks crowded;
    std::int64_t worst = crowding.ranks.begin()->first;
    for (const auto& [number, row] : crowding.ranks) {
        crowded.insert(crowded.end(), number);
        const double lost = 1 - crowding.core_for(number);
        worst = lost > 1 - crowding.core_for(worst) ? number : worst;
        if (Rank* rank = account.find(number)) {
            crowding.claim.add(lost * (rank->useful - rank->trailing));
            for (Calls& calls : rank->calls)
                crowding.claim.take(*rank, calls, lost * calls.unclaimed);
        }
    }
    const Record& row = crowding.ranks.at(worst);
    found.push_back({Problem::shared_cores, crowding.claim.place(), stake_of(crowding.claim),
                     std::move(crowded),
                     fmt::format("Rank {} is one of {} that are confined to {}.", worst,
                                 wording::rounded_count(number(row["sharers"]), "rank"),
                                 wording::rounded_count(number(row["cores"]), "core")),
                     row["host_has_room"] == Value(true)
                         ? "Give each its own: mpiexec --bind-to core, or srun --cpu-bind=cores."
                         : "Start no more ranks on a host than it has cores."});
}

void find_local_tcp(Account& account, Findings& found) {
    const Sheet* pairs = account.run.table("transport.peers");
    if (pairs == nullptr)
        return;
    const std::size_t peer = pairs->at("peer"), path = pairs->at("path"),
                      locality = pairs->at("locality"), messages = pairs->at("messages"),
                      bytes = pairs->at("bytes");
    std::map<std::int64_t, Traffic> by_rank;
    Traffic all;
    Ranks affected;
    for (const auto& row : pairs->rows) {
        const bool local_tcp = text(row[path]) == "tcp" && row[peer] != row[0] &&
                               known(row[locality]) && text(row[locality]) != "remote";
        for (Traffic* traffic : {&all, &by_rank[integer(row[0])], &by_rank[integer(row[peer])]}) {
            traffic->messages += number(row[messages]);
            traffic->local_tcp += local_tcp ? number(row[messages]) : 0;
            traffic->local_tcp_bytes += local_tcp ? number(row[bytes]) : 0;
        }
        if (local_tcp)
            affected.insert({integer(row[0]), integer(row[peer])});
    }
    if (all.local_tcp == 0)
        return;

    Claim claim;
    for (const std::int64_t number : affected) {
        Rank* rank = account.find(number);
        if (rank == nullptr)
            continue;
        const auto carries = [](const Calls& calls) {
            return calls.place->is_point_to_point() || calls.place->kind == "completion";
        };
        double carrying = 0;
        for (const Calls& calls : rank->calls)
            carrying += carries(calls) ? calls.unclaimed : 0;
        const Traffic& own = by_rank[number];
        const double most =
            own.local_tcp * tcp_seconds_for_message + own.local_tcp_bytes * tcp_seconds_for_byte;
        const double part = std::min(own.local_tcp / own.messages, most / carrying);
        for (Calls& calls : rank->calls)
            if (carries(calls))
                claim.take(*rank, calls, part * calls.unclaimed);
    }
    const bool open_mpi =
        text(account.run.records("run.ranks").front()["mpi"]).starts_with("Open MPI");
    found.push_back({Problem::local_tcp, claim.place(), stake_of(claim), std::move(affected),
                     fmt::format("{} ({}) went by TCP between ranks of one host.",
                                 wording::rounded_count(all.local_tcp, "message"),
                                 wording::bytes(all.local_tcp_bytes)),
                     open_mpi
                         ? "Allow shared memory: see that '--mca btl' has vader (sm from 5.0 on)."
                         : "Allow shared memory: see that UCX_TLS has sm, or unset it."});
}

} // namespace mpitap::findings
