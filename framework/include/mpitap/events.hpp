/// @file
/// What the MPI adapter tells modules: plain records with world ranks and byte counts.
#pragma once

#include <mpitap/table.hpp>

#include <tuple>
#include <utility>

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
    std::int32_t members = 0; ///< Of both its groups.
    bool is_world = false;    ///< MPI_COMM_WORLD itself.

    /// For a rank from 0 to `size - 1`.
    std::int32_t world_rank(std::int32_t rank) const {
        if (ranks == nullptr) [[likely]]
            return first + rank * stride;
        return ranks[rank];
    }
};

/// A point-to-point message's envelope and size.
struct Message {
    const Communicator* communicator;
    std::int32_t peer;
    std::int32_t tag;
    std::int64_t bytes;
};

/// The library is about to be called.
struct Enter {
    std::int64_t at; ///< In ticks, which are coarse unless some module needs the clock.
};

/// The call returned. A failed call moves no bytes.
struct Leave {
    std::int64_t ticks; ///< Slightly negative if the thread moved to a core whose clock lags.
    std::int64_t bytes_sent;
    std::int64_t bytes_received; ///< Only what has arrived by now; the rest comes as Arrival.
    std::int64_t began;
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

/// A receive was posted; for a blocking one, this comes as it returns. Never for MPI_PROC_NULL or
/// a matched probe's message.
struct Post {
    const Communicator* communicator;
    std::int32_t peer;  ///< May be any_peer.
    std::int32_t tag;   ///< May be any_tag.
    std::int64_t depth; ///< The rank's receives that the program has not seen end, with this one.
};

/// A receive that was started at this site has ended, perhaps on another thread.
struct Receive {
    /// What arrived. The peer is no_peer if the receive was cancelled, failed or was let go.
    Message message;
};

/// A collective operation was done or started. The bytes are this rank's significant buffers.
struct Collective {
    const Communicator* communicator;
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
};

/// This rank took part in something that every member must do: a collective operation, a fence, or
/// making a communicator or a window from this one.
struct Meet {
    const Communicator* communicator;
    std::int64_t number; ///< The same on every member. Negative for a persistent operation.
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
};

/// Whether no member of an intracommunicator can leave this operation before all have entered.
constexpr bool holds_everyone(std::string_view function, std::int64_t bytes) {
    if (function.ends_with("_c"))
        function.remove_suffix(2);
    return function == "MPI_Barrier" || function == "MPI_Ibarrier" ||
           (bytes > 0 && (function == "MPI_Allreduce" || function == "MPI_Iallreduce" ||
                          function == "MPI_Allgather" || function == "MPI_Alltoall"));
}

/// A request was started, just after its Send or Meet if it has one. A matched probe counts as
/// starting a receive.
struct Begin {
    /// What the request stands for.
    enum class Role : std::uint8_t { receive, partitioned_receive, send, partitioned_send, other };
    std::int64_t request; ///< Never zero, and never used again in this process.
    Role role;
    // For a receive, as in Post.
    const Communicator* communicator;
    std::int32_t peer;
    std::int32_t tag;
};

/// A request for which there was a Begin has ended in this call.
struct End {
    std::int64_t request;
    /// For a receive, the sender; any_peer if the library did not say; no_peer if it was cancelled.
    /// For a send that MPI_Cancel was called on: no_peer if that succeeded, any_peer if the library
    /// did not say. For any other request, unknown32.
    std::int32_t peer;
    std::int32_t tag;
    std::int64_t bytes;
};

/// A probe found a message.
struct Found {
    Message message;
};

/// From now on, messages on the communicator may overtake each other.
struct Overtaking {
    const Communicator* communicator;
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
    /// Which call it was.
    enum class Step : std::uint8_t {
        fence,
        post,
        wait, ///< Also an MPI_Win_test that succeeded.
        start,
        complete,
        lock,
        unlock,
        lock_all,
        unlock_all,
        flush,
        flush_local,
        other, ///< MPI_Win_sync, or an MPI_Win_test that did not succeed.
    };
    const Communicator* window;
    Step step;
    bool opens_epoch;    ///< False for a fence with MPI_MODE_NOSUCCEED.
    std::int32_t target; ///< any_peer if the call names none.
    std::int64_t ticks;
};

/// A window was created, or memory was attached to it or detached (negative bytes).
struct Expose {
    const Communicator* window;
    std::int64_t bytes;
    bool created;
};

/// Types of event, each with an index.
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
using Events = EventList<Leave, Send, Begin, End, Access, Collective, Meet, Post, Receive, Found,
                         Arrival, Synchronize, Enter, Expose, Overtaking>;

namespace detail {

using Handler = void (*)();

// clang-format off
inline auto fields(const Message& m) { return std::tuple(m.communicator, m.peer, m.tag, m.bytes); }
inline auto fields(const Enter& e) { return std::tuple(e.at); }
inline auto fields(const Leave& e) { return std::tuple(e.ticks, e.bytes_sent, e.bytes_received, e.began); }
inline auto fields(const Arrival& e) { return std::tuple(e.bytes); }
inline auto fields(const Send& e) { return std::tuple_cat(fields(e.message), std::tuple(e.synchronous)); }
inline auto fields(const Post& e) { return std::tuple(e.communicator, e.peer, e.tag, e.depth); }
inline auto fields(const Receive& e) { return fields(e.message); }
inline auto fields(const Collective& e) { return std::tuple(e.communicator, e.bytes_sent, e.bytes_received); }
inline auto fields(const Access& e) { return std::tuple(e.window, e.target, e.bytes_sent, e.bytes_received); }
inline auto fields(const Synchronize& e) { return std::tuple(e.window, e.step, e.opens_epoch, e.target, e.ticks); }
inline auto fields(const Expose& e) { return std::tuple(e.window, e.bytes, e.created); }
inline auto fields(const Meet& e) { return std::tuple(e.communicator, e.number, e.bytes_sent, e.bytes_received); }
inline auto fields(const Begin& e) { return std::tuple(e.request, e.role, e.communicator, e.peer, e.tag); }
inline auto fields(const End& e) { return std::tuple(e.request, e.peer, e.tag, e.bytes); }
inline auto fields(const Found& e) { return fields(e.message); }
inline auto fields(const Overtaking& e) { return std::tuple(e.communicator); }
// clang-format on

/// An event travels to its observer with each field in a register: stores are what the hot path
/// can least afford.
template <class Event, class = decltype(fields(std::declval<Event>()))>
struct Packed;

template <class Event, class... Field>
struct Packed<Event, std::tuple<Field...>> {
    static_assert(sizeof...(Field) <= 5);

    [[gnu::always_inline]] static void send(Handler handler, void* observer, const Event& event) {
        std::apply(
            [&](Field... each) __attribute__((always_inline)) {
                reinterpret_cast<void (*)(void*, Field...)>(handler)(observer, each...);
            },
            fields(event));
    }

    template <class Observer>
    static void receive(void* observer, Field... each) {
        static_cast<Observer*>(observer)->on(Event{each...});
    }
};

} // namespace detail

} // namespace mpitap
