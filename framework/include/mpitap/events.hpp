/// @file
/// What the MPI adapter tells modules: plain records with world ranks and byte counts.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap {

/// Peers that are not a rank of this job's world.
inline constexpr std::int32_t any_peer = -1;
inline constexpr std::int32_t no_peer = -2;      ///< MPI_PROC_NULL
inline constexpr std::int32_t outside_peer = -3; ///< A spawned or connected process.
inline constexpr std::int32_t any_tag = -1;

/// A communicator or a window. Valid during the event, or from Created to Freed.
struct Communicator {
    std::int64_t identity = 0; ///< The same on every member, and on no other communicator.
    Label label{};             ///< The key to use in tables; their number is bounded.
    std::int32_t size = 0;     ///< How many peers it addresses: the remote group, if it has one.
    std::int32_t first = 0;    ///< World ranks are `first + rank * stride`, unless `ranks` is set.
    std::int32_t stride = 0;
    const std::int32_t* ranks = nullptr;

    /// For a rank from 0 to `size - 1`.
    std::int32_t world_rank(std::int32_t rank) const {
        return ranks == nullptr ? first + rank * stride : ranks[rank];
    }
};

struct Message {
    const Communicator* communicator;
    std::int32_t peer;
    std::int32_t tag;
    std::int64_t bytes;
};

/// The library is about to be called.
struct Enter {};

/// The call returned. A failed call moves no bytes.
struct Leave {
    std::int64_t began; ///< In ticks. Coarse unless some module asks for the clock.
    std::int64_t ended;
    std::int64_t bytes_sent;
    std::int64_t bytes_received; ///< Only what has arrived by now; the rest comes as Arrival.
};

/// Data arrived for a request that was started at this site.
struct Arrival {
    std::int64_t bytes;
};

/// A point-to-point message was handed to the library. Never for MPI_PROC_NULL.
struct Send {
    Message message;
    bool synchronous;
};

/// A receive is posted, blocking or not. Never for MPI_PROC_NULL or a matched probe's message.
struct Post {
    const Communicator* communicator;
    std::int32_t peer; ///< May be any_peer.
    std::int32_t tag;  ///< May be any_tag.
};

/// A receive that was started at this site has ended, perhaps on another thread.
struct Receive {
    /// What arrived. The peer is no_peer if the receive was cancelled, failed or was let go.
    Message message;
    /// Post::peer, or no_peer for a matched probe's message, which had no Post.
    std::int32_t posted_peer;
};

/// A collective operation was done or started. The bytes are this rank's significant buffers.
struct Collective {
    const Communicator* communicator;
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
};

/// A put, get, accumulate or atomic operation was issued. Never for MPI_PROC_NULL.
struct Access {
    const Communicator* window;
    std::int32_t target;
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
};

/// A synchronisation call on a window returned.
struct Synchronize {
    enum class Step : std::uint8_t {
        fence,
        post,
        wait,     ///< Also an MPI_Win_test that succeeded.
        start,
        complete,
        lock,
        unlock,
        lock_all,
        unlock_all,
        flush,
        other, ///< MPI_Win_sync, or an MPI_Win_test that did not succeed.
    };
    const Communicator* window;
    Step step;
    std::int32_t target; ///< any_peer if the call names none.
    std::int64_t ticks;
    bool opens_epoch; ///< False for a fence with MPI_MODE_NOSUCCEED.
};

/// A window was created, or memory was attached to it or detached (negative bytes).
struct Expose {
    const Communicator* window;
    std::int64_t bytes;
    bool created;
};

template <class... Event>
struct EventList {
    static constexpr std::size_t size = sizeof...(Event);
    template <class Wanted>
    static constexpr std::size_t index = [] {
        std::size_t before = 0;
        (void)((std::is_same_v<Wanted, Event> || (++before, false)) || ...);
        return before;
    }();
};
using Events =
    EventList<Leave, Enter, Arrival, Send, Post, Receive, Collective, Access, Synchronize, Expose>;

} // namespace mpitap
