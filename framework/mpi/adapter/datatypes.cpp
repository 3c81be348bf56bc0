#include "framework/mpi/adapter/datatypes.hpp"

namespace mpitap::mpi::datatypes {

std::int64_t learn(MPI_Datatype type) noexcept {
    // Some calls that move nothing, such as those to MPI_PROC_NULL, accept the null type.
    MPI_Count size = 0;
    if (type != MPI_DATATYPE_NULL && type != MPI_Datatype{})
        MPITAP_PMPI(Type_size_x)(type, &size);
    if (size == static_cast<CachedSize>(size))
        slot_of(type).store(static_cast<std::uint64_t>(bits_of(type)) << size_bits |
                                static_cast<CachedSize>(size),
                            std::memory_order_relaxed);
    return size;
}

} // namespace mpitap::mpi::datatypes
