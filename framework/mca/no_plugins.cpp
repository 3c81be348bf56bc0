#include "framework/mca/plugins.hpp"

namespace mpitap::mca {

const bool plugins_are_supported = false;

void load_plugin(Entry& entry) {
    entry.fault = "this mpitap was configured with --disable-dlopen";
}

} // namespace mpitap::mca
