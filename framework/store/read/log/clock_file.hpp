// The file that `mpitap clocksync` writes: how the hosts' wall clocks differ.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mpitap::store {

/// In seconds.
struct HostClock {
    std::string host;
    double at;     ///< Since 1970, by this host's clock.
    double offset; ///< How far it was then ahead of the first host's.
    double drift;  ///< How much that grows each second.
    double round_trip;
};

/// Throws std::exception, naming the file and the cause.
std::vector<HostClock> read_clock_file(const std::filesystem::path& path);
std::string clock_file_text(const std::vector<HostClock>& clocks);

} // namespace mpitap::store
