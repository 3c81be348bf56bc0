// What is particular to the standard ABI of MPI 5. It leaves statuses and requests opaque, so the
// library is asked about them.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace mpitap::mpi::abi {

std::int64_t bytes_in(const MPI_Status& status);
bool cancelled(const MPI_Status& status);

/// The library may be an MPICH.
inline constexpr bool reports_exchanges = false;

/// True for the null request and, where they are known, the handles that finished operations share.
bool is_placeholder(MPI_Request request);

inline int proof_of_life(MPI_Comm /*comm*/) {
    return 0;
}

/// Whether what is known of MPICH's insides applies.
bool is_mpich();

inline void prepare() {}

} // namespace mpitap::mpi::abi
