// What is particular to the Open MPI ABI.
#pragma once

#define OMPI_SKIP_MPICXX 1
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <mpi.h>

#include <mpi-ext.h>

#include "mpi4.hpp"

#include <cstdint>

namespace mpitap::mpi {
void* global_symbol(const char* name);
}

// The predefined handles are addresses in libmpi, which the adapter must not link against: the
// program chooses the library, and may have loaded it privately.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                                                       \
    static_cast<type>([] {                                                                         \
        static void* const address = ::mpitap::mpi::global_symbol(#global);                        \
        return address;                                                                            \
    }())

namespace mpitap::mpi::abi {

inline std::int64_t bytes_in(const MPI_Status& status) {
    return static_cast<std::int64_t>(status._ucount);
}

inline bool cancelled(const MPI_Status& status) {
    return status._cancelled != 0;
}

inline constexpr bool reports_exchanges = true;

inline const void* null_request = nullptr;
inline const void* finished_request = nullptr;

/// True for the null request and the one handle that all finished operations share.
inline bool is_placeholder(MPI_Request request) {
    return request == finished_request || request == null_request;
}

/// Its Fortran handle, by which the library can later be asked whether it still exists.
int proof_of_life(MPI_Comm comm);

inline void prepare() {
    null_request = MPI_REQUEST_NULL;
    finished_request = global_symbol("ompi_request_empty");
}

} // namespace mpitap::mpi::abi
