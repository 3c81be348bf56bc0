// Running the user's command so that it behaves as if the shell had started it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mpitap::cli {

/// As the shell would find it on PATH.
std::optional<std::filesystem::path> find_executable(const std::string& name);

/// Replaces this process. On failure, exits as a shell would.
[[noreturn]] void become(const std::vector<std::string>& command);

/// Passes signals on while the command runs, and returns its wait status.
int run_child(const std::vector<std::string>& command);

/// Dies by the same signal, or returns the same exit status.
int mirror(int wait_status);

} // namespace mpitap::cli
