// Finding components.
#pragma once

#include <mpitap/component.hpp>

#include <filesystem>

namespace mpitap::mca {

/// A component that is installed.
struct Entry {
    std::string framework{};
    std::string name{};
    std::filesystem::path plugin{}; ///< Empty if it is compiled in.
    /// Null until a plugin is opened, and for what is compiled only into the command.
    const Descriptor* descriptor = nullptr;
    std::string fault{}; ///< Why it could not be opened.
    bool direct = false; ///< Compiled into the wrappers, and so always on.
    int priority = 0;
    bool selected = false;
    std::string verdict{}; ///< Why it is not selected.

    std::string prefix() const { return framework + "_" + name + "_"; }
};

/// What is compiled in, then the plugins in `directories`; the first of a name wins.
/// Opens nothing.
std::vector<Entry> discover(const std::vector<std::filesystem::path>& directories);

} // namespace mpitap::mca
