/// @file
/// What can be learned from inside the MPI library, free of MPI's types.
#pragma once

#include <mpitap/variables.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace mpitap {

/// Part of a queue.
struct Queued {
    Label communicator;
    std::int32_t peer; ///< May be any_peer.
    std::int64_t count;
};

/// How the library reaches a peer.
struct Route {
    std::string path{};                 ///< `self`, `shm`, `tcp`, or the library's own word.
    Basis basis = Basis::unavailable;   ///< If so, the path is empty.
    std::int64_t eager_limit = unknown; ///< The largest message that goes without a handshake.
    bool synchronous_is_rendezvous = false;
};

/// One ping-pong, in each side's own ticks. A row of clocksync.samples starts with it.
struct Exchanged {
    std::int32_t peer;
    std::int64_t sent;
    std::int64_t peer_time;
    std::int64_t returned;
};

/// One rank for each clock, in a binomial tree on a communicator of its own.
class ClockTree {
public:
    using ReadClock = std::function<std::int64_t()>;

    virtual ~ClockTree() = default;

    /// Every rank calls it with the same `occasion`. Each in the tree measures itself against its
    /// parent, and then serves its children. The root's `plan` is handed down to all of those.
    /// Gives the quickest of `exchanges`; nothing on the root, outside the tree, or once a partner
    /// has not answered within `patience`.
    virtual std::optional<Exchanged> measure(std::int64_t occasion, const ReadClock& clock,
                                             int exchanges, std::chrono::nanoseconds patience,
                                             std::int64_t& plan) = 0;

    /// Whether some partner did not answer, so that this rank has stopped asking it.
    virtual bool gave_up() const = 0;
};

/// Call it from Module's members and from observers.
class Library {
public:
    using Visit = std::function<void(const Queued&)>;

    virtual ~Library() = default;

    /// Before MPI starts, by a module that will count unexpected messages.
    virtual void prepare_to_count() {}
    /// Before MPI starts, by a module that will ask for routes.
    virtual void prepare_to_route() {}

    /// Once MPI has started: false if count_unexpected() will never have an answer.
    virtual bool can_count_unexpected() const = 0;

    /// The messages that have arrived and match no receive, the library's own included. `visit`
    /// sees them by communicator and peer where the library tells those apart.
    virtual std::optional<std::int64_t> count_unexpected(const Visit& visit) = 0;

    /// Whether this thread may count although it is not in a call that communicates.
    virtual bool can_count_between_calls() const { return true; }

    /// False once a count has had to leave a communicator out, and so is only a lower bound.
    virtual bool counts_everything() const { return true; }

    /// From the Post of a call at whose Enter the queue was counted. False if this receive went
    /// past the queue that is being counted, so that no count can be trusted.
    virtual bool confirm_count(const Post& /*post*/) { return true; }

    /// The non-blocking receives that the program has not seen end.
    virtual void count_posted(const Visit& visit) = 0;
    /// Their number alone, which any thread may ask at any time.
    virtual std::int64_t posted() const = 0;

    /// The library's MPI_T.
    virtual ToolInterface& tool_interface() = 0;
    /// Before MPI starts. `watcher` must last as long as the process.
    virtual void watch_objects(ObjectWatcher& watcher) = 0;

    /// From the Send of `message`.
    virtual Route route(const Message& message) = 0;

    /// The one service that communicates, and so must be called by every rank of the world, after
    /// MPI_Init. Ranks with equal `clock` share one. Null if the program uses only sessions.
    virtual std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock) = 0;
};

} // namespace mpitap
