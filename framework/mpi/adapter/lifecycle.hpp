// MPI runs from the first MPI_Init or session until the last of them has ended.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi::lifecycle {

/// A session's handle, or this for MPI_Init.
inline constexpr std::int64_t world_model = -1;

void starting() noexcept;
void started(std::int64_t session) noexcept;
void ending(std::int64_t session) noexcept;
void ended(std::int64_t session) noexcept;

/// It takes no lock.
bool is_running();

/// All that MPI_Get_library_version says.
std::string library_description();

/// The job's world, to be freed by the caller. Nothing if MPI was not seen to start.
std::optional<MPI_Group> world_group();

} // namespace mpitap::mpi::lifecycle
