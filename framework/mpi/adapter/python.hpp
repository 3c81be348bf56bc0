// Calls that mpi4py makes belong to the line of the script that it makes them for.
#pragma once

#include <atomic>
#include <cstdint>

namespace mpitap::mpi::python {

/// The addresses of mpi4py's extension module, once it is followed.
inline std::atomic<std::uintptr_t> module_start = 0, module_size = 0;

inline bool is_followed(const void* caller) {
    const std::uintptr_t size = module_size.load(std::memory_order_acquire);
    return reinterpret_cast<std::uintptr_t>(caller) - module_start.load(std::memory_order_relaxed) <
           size;
}

/// Whether `caller` is in mpi4py, under an interpreter that we know. It is then followed.
bool follow(const void* caller);

/// The ScriptLineRecord of the calling thread's line.
std::uint32_t current_line() noexcept;

} // namespace mpitap::mpi::python
