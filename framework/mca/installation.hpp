// Where this copy of mpitap is installed. Found from the running code, so a prefix may be moved.
#pragma once

#include <filesystem>

namespace mpitap::mca {

struct Installation {
    std::filesystem::path library_directory;

    /// Of the running `mpitap` command.
    static Installation of_command();
    /// Of the runtime library loaded into this process.
    static Installation of_runtime();

    std::filesystem::path entry_library() const { return library_directory / "libmpitap.so"; }
    std::filesystem::path plugin_directory() const { return library_directory / "mpitap"; }
    std::filesystem::path site_directory() const;
};

} // namespace mpitap::mca
