// The MPI library under observation, for the adapter's own questions to it.
#pragma once

#include "abi.hpp"
#include "framework/mpi/interface.hpp"
#include "framework/runtime/runtime.hpp"

#include <exception>

/// The library's own PMPI_name, which no tool sees.
#define MPITAP_PMPI(name)                                                                          \
    ([] {                                                                                          \
        static const auto function = reinterpret_cast<decltype(&PMPI_##name)>(                     \
            ::mpitap::mpi::library_symbol("PMPI_" #name));                                         \
        return function;                                                                           \
    }())

namespace mpitap::mpi {

// Both are set before the first wrapper runs.
inline const EntryLibrary* entry = nullptr;
inline runtime::Runtime* process = nullptr;

void* library_symbol(const char* name);
/// The definition that the whole process uses, which may be the executable's copy.
void* global_symbol(const char* name);

/// Any kind of MPI handle, as a number.
template <class Handle>
std::int64_t bits_of(Handle handle) {
    if constexpr (std::is_pointer_v<Handle>)
        return reinterpret_cast<std::intptr_t>(handle);
    else
        return static_cast<std::uint32_t>(handle);
}

template <class Handle>
Handle handle_from(std::int64_t bits) {
    if constexpr (std::is_pointer_v<Handle>)
        return reinterpret_cast<Handle>(bits);
    else
        return static_cast<Handle>(bits);
}

/// Our own failures, such as running out of memory, must not reach the program.
template <class Action>
bool guarded(Action action) noexcept {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        process->warn(std::string("some calls were not recorded: ") + error.what());
        return false;
    }
}

} // namespace mpitap::mpi
