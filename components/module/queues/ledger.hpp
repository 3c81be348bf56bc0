// Where the library cannot be asked: when messages were sent and receives posted, in bounded
// space. The queues analysis derives from that how many must have been waiting.
#pragma once

#include <mpitap/module.hpp>

#include <map>
#include <mutex>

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

class Ledger {
public:
    explicit Ledger(Host& host) : host_(host) {}

    void add(std::int32_t peer, SiteId site) {
        const std::scoped_lock lock(mutex_);
        const std::int64_t now = host_.now();
        Series& series = series_[peer];
        while (series.used == most_periods && now - series.last().last_at.ticks > series.gap)
            series.coarsen();
        if (series.used == 0 || now - series.last().last_at.ticks > series.gap) {
            if (series.used == series.periods.size())
                series.periods.push_back(&host_.add_row(ledger_table, Period{}));
            *series.periods[series.used++] = {peer, site, 0, {now}, {now}};
        }
        series.last().last_at.ticks = now;
        ++series.last().count;
    }

private:
    static constexpr std::size_t most_periods = 64;

    /// Events that are no further apart than `gap` ticks share a period.
    struct Series {
        Period& last() const { return *periods[used - 1]; }

        void coarsen() {
            gap *= 2;
            for (Period* period : std::span(periods).subspan(1, std::exchange(used, 1) - 1)) {
                const Period next = std::exchange(*period, {});
                if (next.first_at.ticks - last().last_at.ticks > gap) {
                    *periods[used++] = next;
                } else {
                    last().last_at = next.last_at;
                    last().count += next.count;
                }
            }
        }

        std::vector<Period*> periods;
        std::size_t used = 0;
        std::int64_t gap = 10'000;
    };

    Host& host_;
    std::mutex mutex_;
    std::map<std::int32_t, Series> series_;
};

} // namespace mpitap::queues
