// A library may be newer than the header that the adapter was built against.
#pragma once

#include "framework/runtime/loaded_object.hpp"

namespace mpitap::mpi {

/// Notes in the run which MPI functions one of the program's binaries imports that have no wrapper.
void note_unseen_imports(const runtime::LoadedObject& binary);

} // namespace mpitap::mpi
