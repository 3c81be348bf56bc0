// A row of timing.calls, which observes its own site.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::timing {

struct Calls {
    void on(const Leave& call) {
        bytes_sent += call.bytes_sent;
        bytes_received += call.bytes_received;
        if (call.ticks < min_seconds.ticks || call.ticks > max_seconds.ticks) [[unlikely]]
            add_extreme(std::max<std::int64_t>(call.ticks, 0));
        else
            add(call.ticks);
    }

    void add(std::int64_t ticks) {
        seconds.ticks += ticks;
        histogram.add(ticks);
    }

    [[gnu::noinline]] void add_extreme(std::int64_t ticks) {
        if (min_seconds.ticks == unknown || ticks < min_seconds.ticks)
            min_seconds.ticks = ticks;
        max_seconds.ticks = std::max(max_seconds.ticks, ticks);
        add(ticks);
    }

    SiteId site{};
    Kind kind{};
    std::int64_t calls = 0;
    CallTime seconds{};
    Duration min_seconds{unknown};
    Duration max_seconds{unknown};
    std::int64_t bytes_sent = 0;
    std::int64_t bytes_received = 0;
    TimeHistogram histogram{};
};

using Observers = ObserverList<Calls>;

} // namespace mpitap::timing
