// What is particular to the MPICH ABI.
#pragma once

#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#include <cstdint>

namespace mpitap::mpi::abi {

inline std::int64_t bytes_in(const MPI_Status& status) {
    const auto high = static_cast<std::uint32_t>(status.count_hi_and_cancelled) >> 1;
    return std::int64_t{high} << 32 | static_cast<std::uint32_t>(status.count_lo);
}

inline bool cancelled(const MPI_Status& status) {
    return (status.count_hi_and_cancelled & 1) != 0;
}

/// MPICH 4.0 leaves an earlier request's figures in the status of an MPI_Isendrecv.
inline constexpr bool reports_exchanges = false;

/// True for the null request and the built-in handles that all finished operations share.
inline bool is_placeholder(MPI_Request request) {
    return request >= 0;
}

inline int proof_of_life(MPI_Comm /*comm*/) {
    return 0;
}

/// Whether what is known of MPICH's insides applies.
inline bool is_mpich() {
    return true;
}

inline void prepare() {}

} // namespace mpitap::mpi::abi
