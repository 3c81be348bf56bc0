#include "deadlock.hpp"

#include <ranges>

namespace mpitap::hang {
namespace {

/// Times the patience, where one large transfer could explain the wait.
constexpr double for_long_transfer = 20;

} // namespace

std::vector<const Operation*> holding(const Thread& thread) {
    std::vector<const Operation*> sure, unmatched, all;
    for (const Operation& operation : thread.operations) {
        all.push_back(&operation);
        if (!operation.matched || operation.peer_is_away)
            unmatched.push_back(&operation);
        if (operation.surely_pending)
            sure.push_back(&operation);
    }
    if (thread.mode != Thread::Mode::all || unmatched.empty())
        return all;
    return sure.empty() ? unmatched : sure;
}

Deadlock::Deadlock(const Snapshot& ranks, double patience, Proof proof)
    : ranks_(ranks), patience_(patience), proof_(proof) {
    for (const auto& [number, rank] : ranks)
        if ((rank.state == "running" || rank.state == "died") && !rank.stopped &&
            !rank.threads.empty() && (proof == Proof::likely || !rank.has_free_threads))
            stuck_.insert(number);
    // Whoever has a way out is one for those that wait on it.
    for (std::size_t before = 0; before != stuck_.size();) {
        before = stuck_.size();
        digests_.clear();
        const std::vector order(std::from_range, stuck_);
        const auto release = [&](std::int64_t rank) {
            if (stuck_.contains(rank) && !is_stuck(rank))
                stuck_.erase(rank);
        };
        // Both ways, so that a long pipeline takes one round.
        std::ranges::for_each(order, release);
        std::ranges::for_each(std::views::reverse(order), release);
    }
}

bool Deadlock::is_stuck(std::int64_t rank) const {
    const auto& threads = ranks_.at(rank).threads;
    return std::ranges::all_of(threads,
                               [&](const Thread& thread) { return is_stuck(rank, thread); });
}

bool Deadlock::is_stuck(std::int64_t rank, const Thread& thread) const {
    if (!thread.blocked())
        return false;
    const auto stuck = [&](const Operation* one) { return is_stuck(rank, thread, *one); };
    const auto held = holding(thread);
    if (thread.mode == Thread::Mode::all && held.front()->surely_pending)
        return std::ranges::any_of(held, stuck);
    // The unmatched ones may all be complete, and the wait be for a matched one in transit.
    const auto& all = thread.operations;
    const auto needs_more = [&](const Operation& one) {
        return !one.matched || (proof_ == Proof::likely && !one.met);
    };
    return (thread.mode == Thread::Mode::all ? std::ranges::any_of(all, needs_more)
                                             : std::ranges::all_of(all, needs_more)) &&
           std::ranges::all_of(all, [&](const Operation& one) { return stuck(&one); });
}

bool Deadlock::is_stuck(std::int64_t rank, const Thread& thread, const Operation& operation) const {
    const Ranks& peers = *operation.peers;
    const auto blocked = [&](std::int64_t peer) {
        return cannot_help(rank, thread, peer, operation.matched && proof_ == Proof::certain);
    };
    if (peers.size() <= 1)
        return !peers.empty() && blocked(*peers.begin());
    if (ranks_.at(rank).last_seen_at - thread.entered_at < patience_)
        return false;
    const auto& [unable, likeliest] = digest_of(peers);
    return operation.needs_all
               ? std::ranges::any_of(unable, blocked)
               : unable.size() == peers.size() && std::ranges::all_of(likeliest, blocked);
}

std::optional<Deadlock::Standstill> Deadlock::standstill_of(std::int64_t rank) const {
    constexpr double ever = std::numeric_limits<double>::infinity();
    const auto found = ranks_.find(rank);
    if (found == ranks_.end())
        return std::nullopt;
    const Rank& other = found->second;
    if (other.finished())
        return Standstill{other.last_seen_at, ever, other.sends_unattended};
    if (!stuck_.contains(rank))
        return std::nullopt;
    Standstill still{-ever, other.last_seen_at, other.sends_unattended};
    for (const Thread& thread : other.threads)
        still.from = std::max(still.from, thread.entered_at);
    return still;
}

const Deadlock::Digest& Deadlock::digest_of(const Ranks& peers) const {
    const auto [entry, is_new] = digests_.try_emplace(&peers);
    Digest& digest = entry->second;
    if (!is_new)
        return digest;
    // For either patience: who stood still from latest, until earliest, and for least.
    std::map<std::pair<bool, int>, std::pair<double, std::int64_t>> extremes;
    for (const std::int64_t peer : peers)
        if (const auto still = standstill_of(peer)) {
            digest.unable.push_back(peer);
            int which = 0;
            for (const double measure : {-still->from, still->until, still->until - still->from}) {
                auto& least =
                    extremes.try_emplace({still->sends_unattended, which++}, measure, peer)
                        .first->second;
                least = std::min(least, {measure, peer});
            }
        }
    for (const auto& [which, least] : extremes)
        digest.likeliest.push_back(least.second);
    return digest;
}

bool Deadlock::cannot_help(std::int64_t rank, const Thread& thread, std::int64_t peer,
                           bool long_transfer) const {
    const auto still = standstill_of(peer);
    return still &&
           std::min(ranks_.at(rank).last_seen_at, still->until) -
                   std::max(thread.entered_at, still->from) >=
               patience_ * (long_transfer || still->sends_unattended ? for_long_transfer : 1);
}

std::vector<std::int64_t> Deadlock::chain() const {
    const auto next_after = [&](std::int64_t rank) -> std::int64_t {
        const Thread& thread = ranks_.at(rank).threads.front();
        std::optional<std::int64_t> next;
        for (const Operation* operation : holding(thread))
            if (is_stuck(rank, thread, *operation))
                for (const std::int64_t peer : *operation->peers)
                    if (cannot_help(rank, thread, peer, false) && (next = peer) != rank)
                        return peer;
        return next.value_or(rank);
    };
    std::vector<std::int64_t> path;
    Ranks seen;
    for (std::int64_t rank = *stuck_.begin();; rank = next_after(rank)) {
        if (!seen.insert(rank).second)
            return {std::ranges::find(path, rank), path.end()};
        path.push_back(rank);
        if (ranks_.at(rank).finished())
            return {path.end() - 2, path.end()};
    }
}

} // namespace mpitap::hang
