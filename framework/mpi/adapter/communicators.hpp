// Communicators and windows: their members, and identities that need no communication.
#pragma once

#include "framework/mpi/adapter/communicator_row.hpp"
#include "framework/mpi/adapter/groups.hpp"
#include "framework/mpi/adapter/handle_map.hpp"

namespace mpitap::mpi {

/// Which of a topology's neighbours are real, as opposed to MPI_PROC_NULL.
struct Neighbors {
    /// The places from `first` to before `end`, in the order of the buffers.
    struct Range {
        std::int32_t first, end;
    };
    std::vector<Range> sources, destinations;
};

struct Comm : Communicator {
    struct Details;

    constexpr Comm(CommunicatorRow* own_row, Details* own_details)
        : row(own_row), details(own_details) {}

    /// For a rank as the program passes it, wildcards included.
    std::int32_t peer(int rank) const {
        if (static_cast<unsigned>(rank) < static_cast<unsigned>(size)) [[likely]]
            return world_rank(rank);
        return rank == MPI_PROC_NULL ? no_peer : rank == MPI_ANY_SOURCE ? any_peer : outside_peer;
    }
    bool is_inter() const { return remote != nullptr; }

    std::atomic<std::int64_t> handle = 0;
    /// From abi::proof_of_life(); negative while the library is making or freeing it.
    std::atomic<int> proof_of_life = -1;
    std::int32_t own_rank = 0;
    CommunicatorRow* row;
    const Group* local = nullptr;
    const Group* remote = nullptr;
    Details* details;
};

namespace communicators {

inline constinit HandleMap<Comm> by_handle;
inline constinit HandleMap<Comm> windows;

/// Stands in where there is no communicator, or no memory to describe one.
inline constinit CommunicatorRow unknown_row;
inline constinit Comm unknown(&unknown_row, nullptr);

[[gnu::cold]] Comm& adopt(MPI_Comm handle) noexcept;
[[gnu::cold]] Comm& adopt_window(MPI_Win handle) noexcept;

/// Only for a handle with which a call has succeeded: if it was made where we did not see it, the
/// library is asked about it.
[[gnu::always_inline]] inline Comm& of(MPI_Comm handle) {
    Comm* comm = by_handle.cached(bits_of(handle));
    return comm != nullptr ? *comm : adopt(handle);
}

[[gnu::always_inline]] inline Comm& of_window(MPI_Win handle) {
    Comm* window = windows.cached(bits_of(handle));
    return window != nullptr ? *window : adopt_window(handle);
}

void add_predefined(const Job& job);

/// The members agree on `parent`, or else on `tag`, and on their order among such creations.
struct Origin {
    const runtime::CallSite& site;
    Comm* parent = nullptr;
    std::uint64_t tag = 0;
};
void add(MPI_Comm handle, const Origin& origin) noexcept;
/// With the parent's members, and without touching the handle, which may not be usable yet.
Comm* add_duplicate(MPI_Comm handle, const Origin& origin) noexcept;
Comm& add_window(MPI_Win handle, const Origin& origin) noexcept;

/// Told of what is marked below, and of new windows. The list is complete before MPI starts.
std::vector<ObjectWatcher*>& watchers();

/// The library has finished making it.
void mark_in_use(Comm& comm) noexcept;
/// The library is about to free it, or the window. Waits for for_each_in_use().
void mark_closing(Comm* comm) noexcept;
void for_each_in_use(const std::function<void(const Comm&)>& visit);

/// Does nothing if another thread has been given the handle since `comm` was found.
void remove(HandleMap<Comm>& map, std::int64_t handle, Comm* comm) noexcept;
void rename(Comm& comm, const char* name) noexcept;

const Neighbors& neighbors(Comm& comm, MPI_Comm handle) noexcept;

/// Returns the change in a dynamic window's size. A size of zero detaches.
std::int64_t attach(Comm& window, const void* base, std::int64_t size) noexcept;

} // namespace communicators
} // namespace mpitap::mpi
