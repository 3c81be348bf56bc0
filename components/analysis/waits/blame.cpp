#include "blame.hpp"

#include <ranges>

namespace mpitap::waits {
namespace {

constexpr std::size_t periods_kept = 1024;
/// Two causes that came within this part of the wait came together.
constexpr std::int64_t together = 20;

/// The first period that ends after `time`. Most waits are about the last few.
auto first_after(auto& history, std::int64_t time) {
    auto period = history.end();
    while (period != history.begin() && std::prev(period)->until > time)
        --period;
    return period;
}

} // namespace

std::size_t Blame::Hash::operator()(const Key& key) const {
    const auto both = [](std::int32_t stream, std::uint32_t place) {
        return (static_cast<std::uint64_t>(stream) << 24 ^ place) * 0x9e3779b97f4a7c15;
    };
    return (both(key.stream, key.place) >> 24) + (both(key.cause.stream, key.cause.place) >> 31);
}

void Blame::consider(const Wait& wait) {
    Thread& waiter = thread(wait.call.stream);
    if (waiter.pending && waiter.pending->call.began != wait.call.began)
        settle(waiter);
    if (!waiter.pending) {
        waiter.pending = wait;
        return;
    }
    // A late rank often posts its receives and sends in one go. Its send is the plainer cause.
    Wait& rival = *waiter.pending;
    const std::int64_t lead = wait.until() - rival.until();
    const bool tie = wait.why != rival.why && std::abs(lead) < rival.length() / together;
    if (tie ? wait.why < rival.why : lead > 0)
        rival = wait;
}

/// The waits of those that it waited for come first, as it inherits their causes.
void Blame::settle(Thread& waiter) {
    std::vector<Wait> chain;
    Wait wait = *std::exchange(waiter.pending, std::nullopt);
    for (Thread* next = nullptr;
         (next = &thread(wait.cause.stream))->pending && next->pending->until() <= wait.until();)
        chain.push_back(std::exchange(wait, *std::exchange(next->pending, std::nullopt)));
    charge(wait);
    for (const Wait& each : std::views::reverse(chain))
        charge(each);
}

void Blame::charge(const Wait& wait) {
    Thread& waiter = thread(wait.call.stream);
    std::int64_t from = wait.call.waiting_since;
    // No time is charged twice, though a call's causes may come to light far apart.
    for (auto own = first_after(waiter.history, from);
         own != waiter.history.end() && own->from < wait.until(); ++own)
        if (own->cause.why != Why::flush)
            from = own->until;
    if (from >= wait.until())
        return;

    const auto charge_until = [&](std::int64_t until, const Cause& cause, bool direct) {
        if (until <= from)
            return;
        Sum& sum = sums[{wait.call.stream, wait.call.place, wait.why, cause}];
        sum.all += until - from;
        sum.direct += direct ? until - from : 0;
        remember(waiter, {std::exchange(from, until), until, cause});
    };
    const Cause partner{wait.cause.stream, wait.cause.place, wait.why};
    const auto& theirs = thread(wait.cause.stream).history;
    for (auto period = first_after(theirs, from);
         period != theirs.end() && period->from < wait.until(); ++period) {
        charge_until(period->from, partner, true);
        charge_until(std::min(period->until, wait.until()), period->cause, false);
    }
    charge_until(wait.until(), partner, true);
    if (wait.until() == wait.cause.began) // Otherwise it had gone back to work.
        path.add(wait);
}

void Blame::remember(Thread& thread, const Period& period) {
    auto& history = thread.history;
    if (history.empty() || history.back().until <= period.until)
        history.push_back(period);
    else
        history.insert(first_after(history, period.until), period);
    if (history.size() > periods_kept)
        history.pop_front();
}

void Blame::add_flush(const trace::Step& flush) {
    remember(thread(flush.stream), {flush.began, flush.ended, {flush.stream, 0, Why::flush}});
}

void Blame::finish() {
    for (Thread& each : threads_)
        if (each.pending)
            settle(each);
}

} // namespace mpitap::waits
