// Waiting for a rank to come back to MPI, as most libraries move data only inside their calls.
#pragma once

#include "blame.hpp"

namespace mpitap::waits {

/// Whether a call ended so soon after something that it must have been waiting for that.
inline bool soon_after(std::int64_t delay, std::int64_t wait) {
    return delay < wait / 4;
}

class Progress {
public:
    Progress(Blame& blame, std::span<const trace::Stream> streams)
        : blame_(blame), streams_(streams),
          by_rank_(static_cast<std::size_t>(streams.back().rank) + 2) {}

    /// `call` may need `rank`, which can be any_peer, to be in MPI.
    void add(Why why, const trace::Step& call, std::int32_t rank) {
        if (rank < any_peer || rank > streams_.back().rank || !blame_.is_long(call))
            return;
        auto& waiting = waiting_for(rank);
        if (!waiting.empty() && waiting.back().call.stream == call.stream)
            waiting.pop_back(); // The same call again, or one that is over.
        waiting.push_back({why, call});
    }

    /// For every call, with the end of its thread's last.
    void see(const trace::Step& call, std::int64_t away_since) {
        if (auto& own = waiting_for(streams_[static_cast<std::size_t>(call.stream)].rank);
            !own.empty())
            offer(own, call, away_since);
        if (auto& any = waiting_for(any_peer); !any.empty())
            offer(any, call, away_since);
    }

private:
    struct Open {
        Why why;
        trace::Step call;
    };

    [[gnu::noinline]] void offer(std::vector<Open>& waiting, const trace::Step& call,
                                 std::int64_t away_since) {
        std::erase_if(waiting, [&](const Open& open) { return open.call.ended < call.began; });
        for (const Open& open : waiting)
            if (soon_after(open.call.ended - call.began,
                           call.began - std::max(away_since, open.call.waiting_since)))
                blame_.offer(open.why, open.call, call);
    }

    std::vector<Open>& waiting_for(std::int32_t rank) {
        return by_rank_[static_cast<std::size_t>(rank - any_peer)];
    }

    Blame& blame_;
    std::span<const trace::Stream> streams_;
    std::vector<std::vector<Open>> by_rank_;
};

} // namespace mpitap::waits
