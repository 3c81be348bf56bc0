// Plugins, through libltdl. With --disable-dlopen, no_plugins.cpp stands in.
#pragma once

#include "framework/mca/catalog.hpp"

namespace mpitap::mca {

extern const bool plugins_are_supported;

/// Sets the descriptor or the fault. A plugin stays loaded for good.
void load_plugin(Entry& entry);

} // namespace mpitap::mca
