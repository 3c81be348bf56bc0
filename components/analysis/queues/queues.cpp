// Derives the unexpected queue where the library gave no figure, and names the deepest queues.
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
    std::set<std::int64_t> paused;
    for (const Record& rank : run.records("run.ranks")) {
        hosts[rank.rank()] = rank["host"];
        if (number(rank["paused_seconds"]) > 0)
            paused.insert(rank.rank());
    }
    std::map<std::int64_t, std::vector<Change>> changes;
    for (const Record& period : run.records("queues.ledger")) {
        auto& own = changes[period.rank()];
        if (!known(period["peer"]))
            own.push_back({number(period["first_at"]), -integer(period["count"]), period["site"]});
        else if (const auto peer = integer(period["peer"]); hosts[peer] == hosts[period.rank()])
            changes[peer].push_back({number(period["last_at"]), integer(period["count"]), {}});
    }
    // Their receives are not all on record.
    std::erase_if(changes, [&](const auto& rank) { return paused.contains(rank.first); });
    return changes;
}

/// A lower bound on the messages that were sent and not yet asked for, and the receive that met it.
Change deepest(std::vector<Change> changes) {
    std::sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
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

std::string describe(const std::vector<Record>& depths, std::string_view queue,
                     std::string_view title) {
    const Record* most = nullptr;
    for (const Record& depth : depths)
        if (text(depth["queue"]) == queue && (most == nullptr || (*most)["peak"] < depth["peak"]))
            most = &depth;
    if (most == nullptr || !known((*most)["peak"]))
        return fmt::format("{}: this MPI gives no figure.", title);
    const Record& row = *most;
    if (integer(row["peak"]) == 0)
        return fmt::format("{}: none ({}).", title, text(row["basis"]));
    return fmt::format(
        "{}: up to {} on rank {}{} ({}).", title, integer(row["peak"]), row.rank(),
        known(row["peak_site"]) ? " at " + wording::brief_site(text(row["peak_site"])) : "",
        text(row["basis"]));
}

class Queues final : public Analysis {
public:
    void amend(Run& run, Sheet& sheet) override {
        if (sheet.name != "queues.depth")
            return;
        const auto changes = changes_of(run);
        for (auto& row : sheet.rows) {
            const auto own = changes.find(integer(row[0]));
            if (known(row[sheet.at("peak")]) || own == changes.end())
                continue;
            const Change peak = deepest(own->second);
            row[sheet.at("peak")] = peak.count;
            row[sheet.at("basis")] = std::string_view("derived");
            row[sheet.at("peak_site")] = peak.site;
            row[sheet.at("peak_at")] = peak.count > 0 ? Value(peak.at) : Value();
        }
    }

    std::vector<Section> summarize(Run& run) override {
        const auto depths = run.records("queues.depth");
        if (depths.empty())
            return {};
        return {{"Communication",
                 {describe(depths, "unexpected", "Unexpected messages"),
                  describe(depths, "posted", "Posted receives")}}};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, queues){.version = MPITAP_VERSION,
                                   .description = "The deepest queues, derived where need be",
                                   .priority = 30,
                                   .create = mpitap::create<Queues>};
