// Starting MPI in the `mpitap` command, which is linked to none.
#pragma once

#include "framework/mpi/standalone.hpp"

namespace mpitap::cli {

/// With an empty `library`, the one that goes with the launcher. Throws std::runtime_error.
std::unique_ptr<mpi::Standalone> start_mpi(const std::string& library,
                                           const mpi::BeforeInit& before_init = {});

} // namespace mpitap::cli
