// A module's own file in the run directory.
#pragma once

#include "framework/runtime/recording.hpp"

namespace mpitap::runtime {

/// The file is made when it is first written.
std::unique_ptr<SideFile> make_side_file(Recording& recording, std::string name);

} // namespace mpitap::runtime
