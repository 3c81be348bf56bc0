// The one hint that changes how messages match.
#pragma once

#include "framework/mpi/adapter/communicators.hpp"

namespace mpitap::mpi {

/// Emits Overtaking if `info` allows that, and `site` wants to know.
void tell_overtaking(runtime::CallSite& site, const Comm& comm, MPI_Info info);

/// Where a new communicator's hints can have come from.
enum class Hints : std::uint8_t { inherited, given };

/// The same by the hints that the library has kept for `handle`, which may be MPI_COMM_NULL.
void tell_hints(runtime::CallSite& site, MPI_Comm handle, Hints source);

} // namespace mpitap::mpi
