// Groups of processes, as world ranks.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi {

/// Equal groups share one, which lasts as long as the process.
struct Group {
    std::int32_t size = 0;
    std::int32_t first = 0;
    std::int32_t stride = 0;
    std::vector<std::int32_t> irregular{}; ///< Empty when `first` and `stride` say it all.
    std::string members{};                 ///< Runs such as `0:4:2`: first, count and stride.
    Text text{};                           ///< `members`, as stored in the run.
    std::uint64_t digest = 0;              ///< A hash of `members`.

    static const Group& of(std::span<const std::int32_t> world_ranks);
    static const Group& regular(std::int32_t first, std::int32_t size, std::int32_t stride);
    /// Frees `group`.
    static const Group& of(MPI_Group group);
};

} // namespace mpitap::mpi
