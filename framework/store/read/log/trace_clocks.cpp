// The part of StoredTrace that gives all hosts one time.
#include "framework/store/read/log/clock_fit.hpp"
#include "framework/store/read/log/stored_trace.hpp"

#include <set>

namespace mpitap::store {
namespace {

/// What the program's own communication says about the order of events on different clocks.
class Constraints final : public trace::Listener {
public:
    Constraints(ClockFit& fit, std::vector<std::size_t> clock_of_stream,
                std::span<const trace::Place> places)
        : fit_(fit), clocks_(std::move(clock_of_stream)), places_(places) {}

    void on_pair(const trace::Pair& pair) override {
        if (pair.sent && pair.received && pair.doubt == trace::Doubt::none)
            add(pair.sent, pair.received);
    }

    /// Each member against one of them, as all against all would take too long.
    void on_meeting(const trace::Meeting& meeting) override {
        const auto& hub =
            *std::ranges::min_element(meeting.members, [](const auto& a, const auto& b) {
                return a.entered.stream < b.entered.stream;
            });
        if (meeting.two_groups || !holds_everyone(places_[hub.entered.place].function, hub.bytes))
            return;
        for (const auto& member : meeting.members) {
            add(hub.entered, member.left);
            add(member.entered, hub.left);
        }
    }

private:
    void add(const trace::Step& cause, const trace::Step& effect) {
        fit_.add(clocks_[static_cast<std::size_t>(cause.stream)], static_cast<double>(cause.began),
                 clocks_[static_cast<std::size_t>(effect.stream)],
                 static_cast<double>(effect.ended));
    }

    ClockFit& fit_;
    std::vector<std::size_t> clocks_;
    std::span<const trace::Place> places_;
};

} // namespace

std::size_t StoredTrace::clock_for(const Rank& rank, std::string_view domain) {
    const auto [number, is_new] = clock_numbers_.try_emplace(domain, clocks_.size());
    Clock& clock = is_new ? clocks_.emplace_back() : clocks_[number->second];
    const auto measured = [](const Rank& each) {
        return static_cast<double>(each.file().latest().monotonic_ns) -
               static_cast<double>(each.header().first.monotonic_ns);
    };
    if (is_new || measured(rank) > measured(*clock.reference)) {
        const Anchor& first = rank.header().first;
        clock.reference = &rank;
        clock.time = {first.ticks,
                      static_cast<double>(static_cast<long double>(first.realtime_ns) - epoch_),
                      rank.file().seconds(1e9)};
    }
    return number->second;
}

std::vector<std::string_view> StoredTrace::start_from(const std::vector<HostClock>& hosts) {
    std::vector<std::string_view> missing;
    for (Clock& clock : clocks_) {
        const RankFile& file = clock.reference->file();
        const std::string_view name = file.text(file.header().host).value_or("");
        const auto host =
            std::ranges::find_if(hosts, [&](const HostClock& each) { return each.host == name; });
        if (host == hosts.end()) {
            missing.push_back(name);
            continue;
        }
        const double since = static_cast<double>(file.header().first.realtime_ns) / 1e9 - host->at;
        clock.time.start -= clock.file_offset = (host->offset + host->drift * since) * 1e9;
        clock.time.nanoseconds_per_tick *= 1 - (clock.file_drift = host->drift);
        clock.basis = "file";
    }
    return missing;
}

std::int64_t StoredTrace::last_seen() const {
    std::int64_t last = 0;
    for (const ThreadLog& each : logs_)
        last = std::max(last, clocks_[each.clock].time(each.rank->file().last_seen()));
    return last;
}

std::int64_t StoredTrace::duration() {
    fit_clocks();
    return last_seen();
}

void StoredTrace::add_samples(ClockFit& fit) {
    std::map<std::int32_t, std::size_t> clock_of_rank;
    for (const ThreadLog& each : logs_)
        clock_of_rank[each.rank->header().rank] = each.clock;
    std::set<const Rank*> seen;
    for (const ThreadLog& each : logs_) {
        if (!seen.insert(each.rank).second)
            continue;
        for (const auto* sample : each.rank->file().rows_of<Exchanged>("clocksync.samples")) {
            const auto peer = clock_of_rank.find(sample->peer);
            if (peer == clock_of_rank.end())
                continue;
            Clock& own = clocks_[each.clock];
            const double answered = clocks_[peer->second].time.uncorrected(sample->peer_time);
            fit.add(each.clock, own.time.uncorrected(sample->sent), peer->second, answered);
            fit.add(peer->second, answered, each.clock, own.time.uncorrected(sample->returned));
            own.basis = "clocksync";
        }
    }
}

void StoredTrace::fit_clocks() {
    if (std::exchange(fitted_, true))
        return;
    if (clocks_.size() > 1) {
        double longest = 0;
        std::vector<std::size_t> clock_of_stream;
        for (const ThreadLog& each : logs_) {
            clock_of_stream.push_back(each.clock);
            const Header& header = each.rank->header();
            const TimeMap& time = clocks_[each.clock].time;
            if (header.started != unknown)
                longest = std::max(longest, time.uncorrected(header.stopping != unknown
                                                                 ? header.stopping
                                                                 : each.rank->file().last_seen()) -
                                                time.uncorrected(header.started));
        }
        ClockFit fit(clocks_.size(), longest);
        Constraints constraints(fit, std::move(clock_of_stream), places_);
        replay(constraints);
        add_samples(fit);
        for (Clock* clock = clocks_.data(); Course& course : fit.solve()) {
            clock->time.corrected = true;
            clock->time.correction = std::move(course.correction);
            clock->uncertainty = course.uncertainty;
            if (course.uncertainty && clock->basis != "clocksync")
                clock->basis = "messages";
            ++clock;
        }
    }
    clocks_.front().basis = "reference";
    clocks_.front().uncertainty = 0;

    std::int64_t first = std::numeric_limits<std::int64_t>::max();
    for (const ThreadLog& each : logs_)
        first = std::min(first, clocks_[each.clock].time(each.rank->header().first.ticks));
    for (Clock& clock : clocks_)
        clock.time.origin = static_cast<double>(first);
}

void StoredTrace::fill_clocks(Sheet& sheet) {
    fit_clocks();
    for (std::size_t i = 0; i < streams_.size(); ++i) {
        if (i > 0 && streams_[i].rank == streams_[i - 1].rank)
            continue;
        const Clock& clock = clocks_[logs_[i].clock];
        const double start = clock.time.start,
                     end = clock.time.uncorrected(clock.reference->file().last_seen());
        const double ahead = -clock.time.correction(start),
                     ahead_at_end = -clock.time.correction(end);
        sheet.rows.push_back(
            {std::int64_t{streams_[i].rank}, streams_[i].host, (ahead + clock.file_offset) / 1e9,
             ((ahead_at_end - ahead) / (end - start) + clock.file_drift) * 1e6,
             clock.uncertainty ? Value(*clock.uncertainty / 1e9) : Value(), clock.basis});
    }
}

} // namespace mpitap::store
