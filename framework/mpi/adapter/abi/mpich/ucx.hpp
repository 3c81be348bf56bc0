// UCX beneath MPICH. Its calls are watched by rebinding MPICH's imports.
#pragma once

#include "framework/mpi/adapter/internals.hpp"

namespace mpitap::mpi::ucx {

/// Both before MPI starts. They do nothing if MPICH does not use UCX.
void watch_receives();
void watch_endpoints();

bool has_worker();
/// How many receives MPICH has handed to UCX.
std::uint64_t receives_posted();

/// Nothing if the list's layout fails its proof. No other thread may be inside MPI.
std::optional<std::int64_t> count_unexpected();

/// In the order of their creation, which for the first of them is that of the world's ranks.
std::span<void* const> endpoints();
/// The endpoint that the calling thread's current MPI call last sent to; null if it sent nothing.
void* endpoint_of_this_call();
/// No other thread may be inside MPI.
Route describe(void* endpoint);

} // namespace mpitap::mpi::ucx
