// Where the library cannot be asked: when messages were sent and receives posted, in bounded
// space. The queues analysis derives from that how many must have been waiting.
#pragma once

#include <mpitap/lookup.hpp>
#include <mpitap/module.hpp>

#include <deque>

namespace mpitap::queues {

struct Period {
    std::int32_t peer = unknown32;
    SiteId site{};
    std::int64_t count = 0;
    Instant first_at{};
    Instant last_at{};
};

inline constexpr std::array period_columns{
    MPITAP_COLUMN(Period, peer, max, "", "The rank sent to; unknown for posted receives"),
    MPITAP_COLUMN(Period, count, sum, "", "Messages sent, or receives posted"),
    MPITAP_COLUMN(Period, first_at, min, "seconds", "When the first was"),
    MPITAP_COLUMN(Period, last_at, max, "seconds", "When the last was"),
    MPITAP_COLUMN(Period, site, max, "", "Where the first was"),
};
inline constexpr Table ledger_table{
    .name = "queues.ledger",
    .help = "Bursts of sends and receives, kept only where the library's queue cannot be read",
    .columns = period_columns,
    .vacant_if_zero = "count"};

/// One thread's. A call's sends and receives wait for its Leave, which has their times.
class Ledger {
public:
    explicit Ledger(Host& host) : host_(host) {}

    void note_receive() { note(receives_); }
    void note_send(std::int32_t peer) {
        Series* series = sends_.find_again(static_cast<std::uint32_t>(peer));
        note(series != nullptr ? *series : meet(peer));
    }

    /// A receive may have been posted from the call's start, and a send is sure only at its end.
    void enter_noted(const Leave& call, SiteId site) {
        for (; noted_ != nullptr; noted_ = noted_->next_noted) {
            Series& series = *noted_;
            const std::int64_t at = call.began + (&series != &receives_ ? call.ticks : 0);
            if (series.last == nullptr || at - series.last->last_at.ticks > series.gap) [[unlikely]]
                make_period(series, at, site);
            series.last->last_at.ticks = std::max(series.last->last_at.ticks, at);
            series.last->count += std::exchange(series.noted, 0);
        }
    }

private:
    static constexpr std::size_t most_periods = 64;

    /// Events that are no further apart than `gap` ticks share a period.
    struct Series {
        void coarsen() {
            gap *= 2;
            last = periods.front();
            for (Period* period : std::span(periods).subspan(1, std::exchange(used, 1) - 1)) {
                const Period next = std::exchange(*period, {});
                if (next.first_at.ticks - last->last_at.ticks > gap) {
                    *(last = periods[used++]) = next;
                } else {
                    last->last_at = next.last_at;
                    last->count += next.count;
                }
            }
        }

        std::int32_t peer = unknown32;
        std::int64_t noted = 0;
        Series* next_noted = nullptr;
        Period* last = nullptr;
        std::int64_t gap = 10'000;
        std::vector<Period*> periods{};
        std::size_t used = 0;
    };

    void note(Series& series) {
        if (series.noted++ == 0)
            series.next_noted = std::exchange(noted_, &series);
    }

    [[gnu::noinline]] Series& meet(std::int32_t peer) {
        return sends_.add(static_cast<std::uint32_t>(peer), peers_.emplace_back(Series{peer}));
    }

    /// Leaves `series.last` as a period that `at` belongs to.
    [[gnu::noinline]] void make_period(Series& series, std::int64_t at, SiteId site) {
        while (series.used == most_periods) {
            series.coarsen();
            if (at - series.last->last_at.ticks <= series.gap)
                return;
        }
        if (series.used == series.periods.size())
            series.periods.push_back(&host_.add_row(ledger_table, Period{}));
        series.last = series.periods[series.used++];
        *series.last = {series.peer, site, 0, {at}, {at}};
    }

    Series* noted_ = nullptr;
    Series receives_;
    Lookup<Series> sends_;
    std::deque<Series> peers_;
    Host& host_;
};

} // namespace mpitap::queues
