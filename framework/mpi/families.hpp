// Which adapter serves an MPI library.
#pragma once

namespace mpitap::mpi {

/// Follows the library's name, if it has no family.
inline constexpr const char* unknown_family =
    "has an ABI that mpitap does not know; it serves MPICH's, Open MPI's and MPI 5's standard one";

/// The name of the library's ABI, or null. `find` gives the address of one of its symbols, or null.
const char* family_of(auto find) {
    if (find("ompi_mpi_comm_world") != nullptr)
        return "openmpi";
    if (find("MPIR_Dup_fn") != nullptr)
        return "mpich";
    // Every library of MPI 5 has this function, which may be called at any time.
    int major = -1, minor = -1;
    if (void* get_version = find("PMPI_Abi_get_version"))
        reinterpret_cast<int (*)(int*, int*)>(get_version)(&major, &minor);
    return major == 1 ? "standard" : nullptr;
}

} // namespace mpitap::mpi
