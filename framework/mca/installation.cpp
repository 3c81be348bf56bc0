#include "framework/mca/installation.hpp"

#include "directories.h"

#include <dlfcn.h>

namespace mpitap::mca {
namespace {

namespace fs = std::filesystem;

/// Where `wanted` is, given that the directory configured as `known` is now at `actual`.
fs::path relocated(const fs::path& wanted, const fs::path& known, const fs::path& actual) {
    if (std::error_code error; fs::equivalent(known, actual, error))
        return wanted;
    return (actual / wanted.lexically_relative(known)).lexically_normal();
}

} // namespace

Installation Installation::of_command() {
    return {relocated(MPITAP_LIBDIR, MPITAP_BINDIR, fs::canonical("/proc/self/exe").parent_path())};
}

Installation Installation::of_runtime() {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&relocated), &info);
    return {fs::canonical(info.dli_fname).parent_path().parent_path()};
}

fs::path Installation::site_directory() const {
    return relocated(MPITAP_SYSCONFDIR, MPITAP_LIBDIR, library_directory) / "mpitap";
}

} // namespace mpitap::mca
