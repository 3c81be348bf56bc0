// What MPICH's own ABI does not share with an MPICH behind the standard one.
#include "framework/mpi/adapter/tool/access.hpp"

namespace mpitap::mpi {

MPI_T_pvar_handle tool::all_handles() {
    static const auto* constant =
        static_cast<const MPI_T_pvar_handle*>(global_symbol("MPI_T_PVAR_ALL_HANDLES"));
    return *constant;
}

} // namespace mpitap::mpi
