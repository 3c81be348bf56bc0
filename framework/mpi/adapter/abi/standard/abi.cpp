#include "framework/mpi/adapter/tool/access.hpp"

namespace mpitap::mpi {
namespace {

/// The null request if they share none, or if there is no communicator to try it on.
MPI_Request handle_of_finished_sends() {
    int initialized = 0, finalized = 0;
    MPITAP_PMPI(Initialized)(&initialized);
    MPITAP_PMPI(Finalized)(&finalized);
    if (initialized == 0 || finalized != 0)
        return MPI_REQUEST_NULL;
    std::array<MPI_Request, 2> sends{};
    for (MPI_Request& send : sends)
        MPITAP_PMPI(Isend)(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &send);
    const MPI_Request shared = sends[0] == sends[1] ? sends[0] : MPI_REQUEST_NULL;
    for (MPI_Request& send : sends)
        MPITAP_PMPI(Wait)(&send, MPI_STATUS_IGNORE);
    return shared;
}

} // namespace

std::int64_t abi::bytes_in(const MPI_Status& status) {
    MPI_Count bytes = 0;
    MPITAP_PMPI(Get_count_c)(&status, MPI_BYTE, &bytes);
    return bytes;
}

bool abi::cancelled(const MPI_Status& status) {
    int flag = 0;
    MPITAP_PMPI(Test_cancelled)(&status, &flag);
    return flag != 0;
}

bool abi::is_placeholder(MPI_Request request) {
    static const MPI_Request finished = handle_of_finished_sends();
    return request == finished || request == MPI_REQUEST_NULL;
}

bool abi::is_mpich() {
    static const bool found = library_symbol("MPIR_Err_create_code") != nullptr;
    return found;
}

MPI_T_pvar_handle tool::all_handles() {
    return MPI_T_PVAR_ALL_HANDLES;
}

} // namespace mpitap::mpi
