// The program's MPI_T calls, when they are to show mpitap's variables beside the library's.
#pragma once

namespace mpitap::mpi::tool {

/// As Adapter::stand_in. It gives `next` itself unless a module has asked to serve variables.
void* stand_in(int function, void* next);

/// Whether something in the process calls PMPI_T_init_thread itself, which we do not see.
bool is_bypassed();
/// Whether the program has started MPI_T with MPI_THREAD_MULTIPLE.
bool is_used_concurrently();

} // namespace mpitap::mpi::tool
