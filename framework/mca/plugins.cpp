#include "framework/mca/plugins.hpp"

#include <dlfcn.h>
#include <ltdl.h>

namespace mpitap::mca {
namespace {

/// libltdl calls every failure "file not found", so the system's loader is asked.
std::string load_failure(const std::filesystem::path& plugin) {
    if (dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
        return dlerror();
    return {};
}

std::string load(Entry& entry) {
    // Asked first, since it also binds every symbol: libltdl binds lazily, and a missing symbol
    // would end the observed program in mid-run.
    if (auto failure = load_failure(entry.plugin); !failure.empty())
        return failure;
    lt_dladvise advice = nullptr;
    lt_dlhandle handle = nullptr;
    if (lt_dlinit() == 0 && lt_dladvise_init(&advice) == 0 && lt_dladvise_local(&advice) == 0)
        handle = lt_dlopenadvise(entry.plugin.c_str(), advice);
    lt_dladvise_destroy(&advice);
    if (handle == nullptr)
        return entry.plugin.string() + ": " + lt_dlerror();

    const std::string symbol = "mpitap_" + entry.prefix() + "component";
    const auto* descriptor = static_cast<const Descriptor*>(lt_dlsym(handle, symbol.c_str()));
    if (descriptor == nullptr)
        return entry.plugin.string() + " does not define " + symbol +
               "; its file name must match its MPITAP_COMPONENT";
    if (descriptor->abi != component_abi)
        return entry.plugin.string() + " was built for component ABI " +
               std::to_string(descriptor->abi) + ", but this mpitap has ABI " +
               std::to_string(component_abi) + "; rebuild it";
    if (descriptor->create == nullptr)
        return entry.plugin.string() + " has no 'create' in its descriptor";
    entry.descriptor = descriptor;
    return {};
}

} // namespace

const bool plugins_are_supported = true;

void load_plugin(Entry& entry) {
    entry.fault = load(entry);
}

} // namespace mpitap::mca
