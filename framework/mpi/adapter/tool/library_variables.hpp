// The library's own MPI_T variables, for modules and `mpitap vars`.
#pragma once

#include <mpitap/variables.hpp>

namespace mpitap::mpi::tool {

ToolInterface& library_variables();

} // namespace mpitap::mpi::tool
