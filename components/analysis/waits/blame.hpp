// Charges each wait to its first cause: while the thread that was waited for was itself waiting,
// to whoever kept that one.
#pragma once

#include "critical_path.hpp"

#include <tsl/robin_map.h>

namespace mpitap::waits {

class Blame {
public:
    struct Cause {
        std::int32_t stream;
        std::uint32_t place;
        Why why;

        bool operator==(const Cause&) const = default;
    };
    struct Key {
        std::int32_t stream;
        std::uint32_t place;
        Why why;
        Cause cause;

        bool operator==(const Key&) const = default;
    };
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };
    /// In nanoseconds.
    struct Sum {
        std::int64_t all = 0, direct = 0;
    };

    Blame(std::size_t streams, std::int64_t shortest)
        : path(streams), threads_(streams), shortest_(shortest) {}

    /// Whether `cause` began while `call` was waiting, and late enough to count.
    bool kept_waiting(const trace::Step& call, const trace::Step& cause) const {
        return cause.began - call.waiting_since >= shortest_ && cause.began <= call.ended && call &&
               cause && call.stream != cause.stream;
    }

    bool is_long(const trace::Step& call) const {
        return call && call.ended - call.waiting_since >= shortest_;
    }

    /// Of all that one call waited for, the last is charged.
    void offer(Why why, const trace::Step& call, const trace::Step& cause) {
        if (kept_waiting(call, cause))
            consider({why, call, cause});
    }
    void add_flush(const trace::Step& flush);
    void finish();

    tsl::robin_map<Key, Sum, Hash> sums;
    CriticalPath path;

private:
    struct Period {
        std::int64_t from, until;
        Cause cause;
    };
    struct Thread {
        std::optional<Wait> pending;
        std::deque<Period> history; ///< The latest, in time order.
    };

    Thread& thread(std::int32_t stream) { return threads_[static_cast<std::size_t>(stream)]; }
    void consider(const Wait& wait);
    void settle(Thread& waiter);
    void charge(const Wait& wait);
    static void remember(Thread& thread, const Period& period);

    std::vector<Thread> threads_;
    std::int64_t shortest_;
};

} // namespace mpitap::waits
