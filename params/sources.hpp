// Where values come from, and which source wins.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace mpitap::params {

/// One `name = text` as a user wrote it, not yet checked.
struct Assignment {
    std::string name;
    std::string text;
    std::string source;     ///< "--mca", the variable's name, or "FILE:LINE".
    bool overrides = false; ///< From the site's override file.
    bool sequence = false;  ///< Written as a YAML list.
};

/// What the command line adds to the standing sources.
struct CommandLine {
    std::vector<std::pair<std::string, std::string>> values;
    std::vector<std::filesystem::path> files; ///< A later file wins.

    /// Hands this to the processes that the command starts.
    void export_to_environment() const;
    static CommandLine from_environment();
};

/// Flat or nested YAML. Throws Error.
std::vector<Assignment> read_file(const std::filesystem::path& file);

/// Every assignment from every source, strongest first. Throws Error.
std::vector<Assignment> gather(const CommandLine& command_line,
                               const std::filesystem::path& site_directory);

} // namespace mpitap::params
