#include "framework/mpi/adapter/tool/types.hpp"

namespace mpitap::mpi::tool {
namespace {

using Pair = std::pair<MPI_Datatype, VariableType>;

/// The first of each type is the one that the standard allows for performance variables.
std::span<const Pair> pairs() {
    using enum VariableType;
    static const std::array all{Pair{MPI_INT, int32},
                                Pair{MPI_INT32_T, int32},
                                Pair{MPI_UNSIGNED, uint32},
                                Pair{MPI_UINT32_T, uint32},
                                Pair{MPI_COUNT, int64},
                                Pair{MPI_INT64_T, int64},
                                Pair{MPI_LONG, int64},
                                Pair{MPI_LONG_LONG, int64},
                                Pair{MPI_UNSIGNED_LONG_LONG, uint64},
                                Pair{MPI_UNSIGNED_LONG, uint64},
                                Pair{MPI_UINT64_T, uint64},
                                Pair{MPI_DOUBLE, real},
                                Pair{MPI_C_BOOL, boolean},
                                Pair{MPI_CHAR, text}};
    return all;
}

} // namespace

VariableType type_of(MPI_Datatype datatype) {
    for (const auto& [theirs, ours] : pairs())
        if (theirs == datatype)
            return ours;
    return VariableType::other;
}

MPI_Datatype datatype_of(VariableType type) {
    for (const auto& [theirs, ours] : pairs())
        if (ours == type)
            return theirs;
    return MPI_DATATYPE_NULL;
}

} // namespace mpitap::mpi::tool
