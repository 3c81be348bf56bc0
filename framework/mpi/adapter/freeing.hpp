// A wrapper looks its arguments up after the library has returned. By then another thread may have
// freed a datatype or a communicator among them, and the library must not be asked about it.
#pragma once

#include "framework/mpi/adapter/requests.hpp"

namespace mpitap::mpi::freeing {

inline bool can_overlap_calls() {
    return requests.are_used_concurrently();
}

/// If not, the handle that was freed then has been given out again.
inline bool was_during_this_call(std::int64_t freed_at) {
    return can_overlap_calls() && runtime::Thread::current->call->entered_at.ticks <= freed_at;
}

} // namespace mpitap::mpi::freeing
