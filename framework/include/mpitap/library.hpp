/// @file
/// What can be learned from inside the MPI library, free of MPI's types. None of it communicates.
#pragma once

#include <mpitap/events.hpp>

#include <functional>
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

/// Call it from Module's members and from observers. One thread at a time may count.
class Library {
public:
    using Visit = std::function<void(const Queued&)>;

    virtual ~Library() = default;

    /// Before MPI starts, by a module that will count unexpected messages or ask for routes.
    virtual void prepare_to_count() {}
    virtual void prepare_to_route() {}

    /// Once MPI has started: false if count_unexpected() will never have an answer.
    virtual bool can_count_unexpected() const = 0;

    /// The messages that have arrived and match no receive, the library's own included. `visit`
    /// sees them by communicator and peer where the library tells those apart.
    virtual std::optional<std::int64_t> count_unexpected(const Visit& visit) = 0;

    /// False once a count has had to leave a communicator out, and so is only a lower bound.
    virtual bool counts_everything() const { return true; }

    /// From the Post of a call at whose Enter the queue was counted. False if this receive went
    /// past the queue that is being counted, so that no count can be trusted.
    virtual bool confirm_count(const Post& /*post*/) { return true; }

    /// The non-blocking receives that the program has not seen end.
    virtual void count_posted(const Visit& visit) = 0;

    /// From the Send of `message`.
    virtual Route route(const Message& message) = 0;
};

} // namespace mpitap
