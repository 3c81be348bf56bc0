// For a job that has not finished: where each rank is, what it waits for, and whether for ever.
#include "deadlock.hpp"

#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::hang {
namespace {

using Kind = Operation::Kind;
using Mode = Thread::Mode;

constexpr std::array columns{
    Column{"rank", Cell::int64, Rule::key, "", "Rank in the job's world"},
    Column{"function", Cell::text, Rule::max, "", "The call that it is in, or is polling with"},
    Column{"site", Cell::text, Rule::max, "", "Where that was called"},
    Column{"waits_for", Cell::text, Rule::max, "", "Ranks with spaces between, or any"},
    Column{"deadlocked", Cell::boolean, Rule::max, "", "Whether the call can never return"},
    Column{"seconds", Cell::duration, Rule::max, "seconds", "How long it has been in the call"},
    Column{"thread", Cell::int64, Rule::key, "", "The thread's number within the rank"},
    Column{"detail", Cell::text, Rule::max, "", "Peers, tags, communicators and requests"},
};
constexpr Table blocked_table{
    .name = "hang.blocked", .help = "The threads that are inside MPI", .columns = columns};
constexpr std::array tables{&blocked_table};

constexpr std::array parameters{Parameter{
    .name = "patience",
    .type = Parameter::Type::duration,
    .default_value = "500ms",
    .minimum = "1ms",
    .maximum = "24h",
    .level = 4,
    .help = "How long ranks must have waited for each other to be called deadlocked. Raise it "
            "where a small message can take longer than this to arrive."}};

/// Sets of peers in words. Thousands of ranks may wait on the same large set.
using PeerNames = std::map<const Ranks*, std::string>;

std::string describe(const Operation& operation, PeerNames& names) {
    std::string& name = names[operation.peers.get()];
    if (name.empty())
        name = wording::ranks(*operation.peers);
    const std::string peers = operation.from_anyone ? "any rank" : name;
    const std::string on =
        known(operation.communicator) ? fmt::format(" on {}", text(operation.communicator)) : "";
    std::string origin = operation.site.empty() ? ""
                                                : fmt::format("{} at {}", operation.function,
                                                              wording::brief_site(operation.site));
    std::string what;
    if (operation.kind == Kind::opaque)
        return origin;
    if (operation.kind != Kind::collective)
        what = fmt::format("{} {}, {}{}", operation.kind == Kind::send ? "to" : "from", peers,
                           operation.tag ? fmt::format("tag {}", *operation.tag) : "any tag", on);
    else if (!operation.mismatch.empty())
        what = operation.mismatch + on;
    else if (operation.matched)
        what = "all have entered" + on;
    else
        what = fmt::format("not yet entered by {}{}", peers, on);
    return origin.empty() ? what : fmt::format("{} ({})", origin, what);
}

std::string detail(const Thread& thread, PeerNames& names) {
    constexpr std::size_t most_listed = 3;
    const auto held = holding(thread);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(held.size(), most_listed); ++i)
        parts.push_back(describe(*held[i], names));
    if (held.size() > most_listed)
        parts.push_back(fmt::format("{} more", held.size() - most_listed));
    if (held.size() > 1 && !held.front()->surely_pending)
        parts.front().insert(0, "one or more of: ");
    return fmt::format("{}", fmt::join(parts, "; "));
}

/// `lists` has the answers so far, by the sets of peers that they are of.
Value waits_for(Run& run, const Thread& thread, std::map<std::set<const Ranks*>, Value>& lists) {
    std::set<const Ranks*> sets;
    for (const Operation* operation : holding(thread)) {
        if (operation->from_anyone)
            return std::string_view("any");
        sets.insert(operation->peers.get());
    }
    const auto [list, is_new] = lists.try_emplace(sets);
    if (Ranks all; is_new) {
        for (const Ranks* peers : sets)
            all.insert(peers->begin(), peers->end());
        list->second = all.empty() ? Value() : run.keep(fmt::format("{}", fmt::join(all, " ")));
    }
    return list->second;
}

std::string place(const Thread& thread) {
    return fmt::format("{} at {}", text(thread.function), wording::brief_site(text(thread.site)));
}

std::string describe_chain(const Snapshot& ranks, const std::vector<std::int64_t>& chain) {
    constexpr std::size_t most_listed = 4;
    const bool cycle = !ranks.at(chain.back()).finished();
    const auto link = [&](std::int64_t rank) {
        return fmt::format("rank {} in {}", rank, place(ranks.at(rank).threads.front()));
    };
    if (!cycle)
        return fmt::format("{} waits for rank {}, which has finished.", link(chain[0]), chain[1]);
    std::string sentence = link(chain.front());
    for (std::size_t i = 1; i < std::min(chain.size(), most_listed); ++i)
        sentence += fmt::format("{} waits for {}", i == 1 ? "" : ", which", link(chain[i]));
    if (chain.size() > most_listed)
        return fmt::format("{}, and so on through {} ranks back to rank {}.", sentence,
                           chain.size(), chain.front());
    return fmt::format("{}{} waits for rank {}.", sentence, chain.size() > 1 ? ", which" : "",
                       chain.front());
}

/// Ranks that are at the same line in the same way.
struct Group {
    Ranks ranks{};
    double shortest = std::numeric_limits<double>::infinity(), longest = 0;
    std::string first_detail{};
    bool details_differ = false;
};

std::string activity(const Rank& rank, const Thread& thread) {
    const std::string_view held = rank.stopped              ? "stopped "
                                  : rank.state == "unknown" ? "last heard of "
                                                            : "";
    const std::string_view verb = thread.mode == Mode::outside   ? "outside MPI since"
                                  : thread.mode == Mode::polling ? "polling with"
                                                                 : "in";
    return fmt::format("{}{} {}", held, verb, place(thread));
}

std::string describe_group(const std::string& activity, const Group& group) {
    std::string sentence = fmt::format("{}: {}", wording::ranks(group.ranks), activity);
    const std::string shortest = wording::seconds(group.shortest);
    if (!activity.contains("polling"))
        sentence += " for " + (group.longest > 1.1 * group.shortest ? shortest + " to " : "") +
                    wording::seconds(group.longest);
    if (!group.first_detail.empty())
        sentence +=
            (group.details_differ ? fmt::format("; rank {}: ", *group.ranks.begin()) : ": ") +
            group.first_detail;
    return sentence;
}

std::vector<std::string> describe_ranks(const Snapshot& ranks) {
    constexpr std::size_t most_groups = 8;
    std::map<std::string, Group> groups;
    PeerNames names;
    for (const auto& [number, rank] : ranks)
        for (const Thread& thread : rank.finished() ? std::vector<Thread>{} : rank.threads) {
            Group& group = groups[activity(rank, thread)];
            if (group.ranks.empty())
                group.first_detail = detail(thread, names);
            else if (!group.details_differ)
                group.details_differ = group.first_detail != detail(thread, names);
            group.ranks.insert(number);
            group.shortest = std::min(group.shortest, rank.last_seen_at - thread.entered_at);
            group.longest = std::max(group.longest, rank.last_seen_at - thread.entered_at);
        }
    // The few that differ from the rest are usually the cause.
    std::vector<std::pair<std::string, Group>> sorted(std::from_range, groups);
    std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) {
        return std::pair(a.second.ranks.size(), *a.second.ranks.begin()) <
               std::pair(b.second.ranks.size(), *b.second.ranks.begin());
    });
    std::vector<std::string> sentences;
    for (std::size_t i = 0; i < std::min(sorted.size(), most_groups); ++i)
        sentences.push_back(describe_group(sorted[i].first, sorted[i].second));
    if (sorted.size() > most_groups)
        sentences.push_back(fmt::format("{} are in the tables hang.blocked and run.threads",
                                        wording::count(sorted.size() - most_groups, "more group")));
    return sentences;
}

class Hang final : public Analysis {
public:
    explicit Hang(const Context& context)
        : patience_(
              std::chrono::duration<double>(context.parameters.duration("patience")).count()) {}

    void derive(Run& run, Sheet& sheet) override {
        if (coverage::all_finished(run))
            return;
        const Snapshot ranks = take_snapshot(run);
        const Deadlock deadlock(ranks, patience_, Deadlock::Proof::certain);
        PeerNames names;
        std::map<std::set<const Ranks*>, Value> lists;
        for (const auto& [number, rank] : ranks)
            for (const Thread& thread : rank.threads)
                if (thread.mode != Mode::outside && !rank.finished())
                    sheet.rows.push_back({number, thread.function, thread.site,
                                          waits_for(run, thread, lists),
                                          deadlock.stuck().contains(number),
                                          thread.mode == Mode::polling
                                              ? Value()
                                              : Value(rank.last_seen_at - thread.entered_at),
                                          thread.number, run.keep(detail(thread, names))});
    }

    std::vector<Section> summarize(Run& shown) override {
        Run& run = shown.whole();
        if (coverage::all_finished(run))
            return {};
        const Snapshot ranks = take_snapshot(run);
        const bool live = std::ranges::any_of(
            ranks, [](const auto& rank) { return rank.second.state == "running"; });
        Section section{live ? "Where the ranks are (no deadlock found)"
                             : "Where the ranks were when the job ended (no deadlock found)",
                        describe_ranks(ranks)};
        if (const Deadlock sure(ranks, patience_, Deadlock::Proof::certain); !sure.stuck().empty())
            section.title = "Deadlock: " + describe_chain(ranks, sure.chain());
        else if (const Deadlock likely(ranks, patience_, Deadlock::Proof::likely);
                 !likely.stuck().empty())
            section.title =
                "Stuck, unless another thread steps in or a transfer is still under way: " +
                describe_chain(ranks, likely.chain());
        return section.sentences.empty() ? std::vector<Section>{} : std::vector{section};
    }

private:
    double patience_;
};

} // namespace
} // namespace mpitap::hang

MPITAP_COMPONENT(analysis, hang){.version = MPITAP_VERSION,
                                 .description = "What an unfinished job is waiting for",
                                 .priority = 90,
                                 .parameters = mpitap::hang::parameters,
                                 .tables = mpitap::hang::tables,
                                 .create = mpitap::create<mpitap::hang::Hang>};
