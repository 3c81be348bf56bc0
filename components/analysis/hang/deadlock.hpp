// Which ranks can never go on. Whatever is in doubt counts as able to.
#pragma once

#include "snapshot.hpp"

namespace mpitap::hang {

/// The operations that a thread is held by, as far as that is known.
std::vector<const Operation*> holding(const Thread& thread);

class Deadlock {
public:
    /// A likely deadlock takes it that threads which have never called MPI will not, and that a
    /// request which nobody waits for was used up by an earlier message.
    enum class Proof { certain, likely };

    /// `patience` is how long, in seconds, two ranks must have been waiting together for it to be
    /// sure that no small message is on its way between them.
    Deadlock(const Snapshot& ranks, double patience, Proof proof);

    const Ranks& stuck() const { return stuck_; }

    /// Each waits for the next, and the last for the first. Where there is no cycle, the last is
    /// a rank that has finished.
    std::vector<std::int64_t> chain() const;

private:
    /// When a rank is known to have been unable to act.
    struct Standstill {
        double from, until;
        bool sends_unattended;
    };
    /// What a set of peers comes to, so that the thousands that may wait on one set need not each
    /// go through it.
    struct Digest {
        std::vector<std::int64_t> unable{};
        /// If none of these can help, none in the set can.
        std::vector<std::int64_t> likeliest{};
    };

    std::optional<Standstill> standstill_of(std::int64_t rank) const;
    const Digest& digest_of(const Ranks& peers) const;
    bool is_stuck(std::int64_t rank) const;
    bool is_stuck(std::int64_t rank, const Thread& thread) const;
    bool is_stuck(std::int64_t rank, const Thread& thread, const Operation& operation) const;
    bool cannot_help(std::int64_t rank, const Thread& thread, std::int64_t peer,
                     bool long_transfer) const;

    const Snapshot& ranks_;
    double patience_;
    Proof proof_;
    Ranks stuck_;
    mutable std::map<const Ranks*, Digest> digests_; ///< As of the current round.
};

} // namespace mpitap::hang
