// Derives the depths that the module could not see, and names the deepest queues.
#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/core.h>

#include <map>

namespace {

using namespace mpitap;

/// Messages surely sent by `at`, or receives perhaps posted from then on.
struct Change {
    double at;
    std::int64_t count;
    Value site;
};

/// For each receiver that kept a ledger. Other hosts' sends are left out, as their clocks could
/// put a message before the receive that was waiting for it.
std::map<std::int64_t, std::vector<Change>> changes_of(Run& run) {
    std::map<std::int64_t, Value> hosts;
    for (const Record& rank : run.records("run.ranks"))
        hosts[rank.rank()] = rank["host"];
    std::set<std::int64_t> keepers;
    std::map<std::int64_t, std::vector<Change>> changes;
    for (const Record& period : run.records("queues.ledger")) {
        auto& own = changes[*keepers.insert(period.rank()).first];
        if (!known(period["peer"]))
            own.push_back({number(period["first_at"]), -integer(period["count"]), period["site"]});
        else if (const auto peer = integer(period["peer"]); hosts[peer] == hosts[period.rank()])
            changes[peer].push_back({number(period["last_at"]), integer(period["count"]), {}});
    }
    // The others' receives are not all on record.
    const auto unpaused = coverage::unpaused(run);
    std::erase_if(changes, [&](const auto& rank) {
        return !unpaused.contains(rank.first) || !keepers.contains(rank.first);
    });
    return changes;
}

/// A lower bound on the messages that were sent and not yet asked for, and the receive that met it.
Change deepest(std::vector<Change> changes) {
    std::ranges::sort(changes, [](const Change& a, const Change& b) {
        return std::tie(a.at, a.count) < std::tie(b.at, b.count);
    });
    Change peak{0, 0, {}};
    std::int64_t depth = 0;
    for (const Change& change : changes) {
        if (change.count < 0 && depth == peak.count && depth > 0 && !known(peak.site))
            peak.site = change.site;
        if ((depth += change.count) > peak.count)
            peak = {change.at, depth, {}};
    }
    return peak;
}

/// A rank that has been in one call for this long is taken to be blocked.
constexpr double settled_seconds = 0.5;

/// MPI_Recv, which waits as a probe does.
bool is_in_plain_receive(const Record& thread) {
    return text(thread["waiting"]) == "receive" && text(thread["function"]).starts_with("MPI_Recv");
}

/// A queue that fills while its rank is blocked is never sampled. For each such rank: a lower bound
/// on what it was sent and has not asked for.
std::map<std::int64_t, Change> left_waiting(Run& run) {
    const auto last_seen = coverage::last_seen_at(run);
    std::map<std::int64_t, Change> waiting;
    for (const Record& thread : run.records("run.threads"))
        if (const auto seen = last_seen.find(thread.rank());
            seen != last_seen.end() && text(thread["waiting"]) != "outside" &&
            seen->second - number(thread["entered_at"]) >= settled_seconds)
            // The receive that it is in has taken nothing.
            waiting[thread.rank()] = {seen->second, is_in_plain_receive(thread) ? 1 : 0,
                                      thread["site"]};
    if (waiting.empty() || !coverage::tables_are_whole(run))
        return {};
    const auto timed = coverage::fully_timed(run);
    std::erase_if(waiting, [&](const auto& rank) { return !timed.contains(rank.first); });
    for (const Record& pair : run.records("transport.peers"))
        if (const auto receiver = waiting.find(integer(pair["peer"])); receiver != waiting.end())
            receiver->second.count += integer(pair["messages"]);
    for (const Record& calls : run.records("timing.calls")) {
        if (text(calls["function"]) == "MPI_Startall") // Any number of receives.
            waiting.erase(calls.rank());
        else if (const auto receiver = waiting.find(calls.rank());
                 receiver != waiting.end() &&
                 (text(calls["kind"]) == "receive" || text(calls["kind"]) == "exchange"))
            receiver->second.count -= integer(calls["calls"]);
    }
    return waiting;
}

/// The module hears of a blocking receive when it returns. For each rank that is blocked or died in
/// one: the receives that it has posted, and the latest.
std::map<std::int64_t, Change> left_posted(Run& run) {
    // A rank that is on the move may show one receive in two tables.
    std::map<std::int64_t, double> entered_by;
    for (const Record& rank : run.records("run.ranks"))
        entered_by[rank.rank()] = text(rank["state"]) == "died"
                                      ? std::numeric_limits<double>::infinity()
                                      : number(rank["last_seen_at"]) - settled_seconds;
    const auto communicators = run.records("run.communicators");
    const Value any_source = communicators.empty() ? Value() : communicators.front()["any_source"];

    std::map<std::int64_t, Change> posted;
    for (const Record& thread : run.records("run.threads"))
        if (const double at = number(thread["entered_at"]);
            (is_in_plain_receive(thread) || text(thread["waiting"]) == "exchange") &&
            (integer(thread["source"]) >= 0 || thread["source"] == any_source) &&
            at <= entered_by[thread.rank()]) {
            Change& all = posted[thread.rank()];
            if (all.count++ == 0 || at > all.at)
                all = {at, all.count, thread["site"]};
        }
    if (posted.empty())
        return {};
    for (const Record& request : run.records("run.requests"))
        if (const auto all = posted.find(request.rank());
            all != posted.end() &&
            (text(request["operation"]) == "receive" || text(request["operation"]) == "exchange"))
            ++all->second.count;
    return posted;
}

std::string describe(const std::vector<Record>& depths, std::string_view queue,
                     const std::string& title) {
    const Record* most = nullptr;
    for (const Record& depth : depths)
        if (text(depth["queue"]) == queue && (most == nullptr || (*most)["peak"] < depth["peak"]))
            most = &depth;
    if (most == nullptr || !known((*most)["peak"]))
        return fmt::format("{}: this MPI gives no figure.", title);
    const Record& row = *most;
    if (number(row["peak"]) == 0)
        return fmt::format("{}: none ({}).", title, text(row["basis"]));
    return fmt::format(
        "{}: up to {:.0f} on rank {}{} ({}).", title, std::ceil(number(row["peak"])), row.rank(),
        known(row["peak_site"]) ? " at " + wording::brief_site(text(row["peak_site"])) : "",
        text(row["basis"]));
}

class Queues final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    void amend(Run& run, Sheet& sheet) override {
        if (sheet.name != "queues.depth")
            return;
        const auto changes = changes_of(run);
        const auto waiting = left_waiting(run);
        const auto posted = left_posted(run);
        for (auto& row : sheet.rows) {
            const std::int64_t rank = integer(row[0]),
                               recorded = integer(row[sheet.at("peak")], -1);
            const bool is_posted = text(row[sheet.at("queue")]) == "posted";
            Change peak{0, -1, {}};
            if (!is_posted && recorded < 0 && changes.contains(rank))
                peak = deepest(changes.at(rank));
            if (const auto& left = is_posted ? posted : waiting;
                left.contains(rank) && left.at(rank).count > std::max<std::int64_t>(peak.count, 0))
                peak = left.at(rank);
            if (peak.count <= recorded)
                continue;
            row[sheet.at("peak")] = peak.count;
            row[sheet.at("basis")] = std::string_view("derived");
            row[sheet.at("peak_site")] = peak.site;
            row[sheet.at("peak_at")] = peak.count > 0 ? Value(peak.at) : Value();
        }
    }

    std::vector<Section> summarize(Run& run) override {
        const auto depths = run.records("queues.depth");
        if (depths.empty() || !known(run.records("run.ranks").front()["mpi"]))
            return {};
        const std::string over = coverage::unless_all(run, "queues.depth");
        return {{"Communication",
                 {describe(depths, "unexpected", "Unexpected messages" + over),
                  describe(depths, "posted", "Posted receives" + over)}}};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, queues){.version = MPITAP_VERSION,
                                   .description = "The deepest queues, derived where need be",
                                   .priority = 30,
                                   .create = mpitap::create<Queues>};
