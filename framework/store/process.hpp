// What tells one process from every other, so that a reader can see whether a rank is alive.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

namespace mpitap::store {

struct ProcessStatus {
    std::int64_t parent;
    std::int64_t start; ///< In the kernel's ticks since boot.
    bool stopped;       ///< By a signal or a debugger.
};

/// Nothing if the process has ended.
std::optional<ProcessStatus> process_status(std::int64_t pid);

std::string host_name();

/// Equal wherever a clock of one kind shows the same time.
std::string clock_identity();

/// Equal for processes that share a host, a boot and a space of process ids.
std::string machine_identity();

/// Never the same twice, on any host.
std::string unique_name();

std::int64_t nanoseconds(clockid_t clock);

} // namespace mpitap::store
