// What the entry library and an MPI adapter know of each other.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace mpitap::mpi {

/// An exported name. The C functions come first, so a function's number is that of its stub.
struct Stub {
    std::array<char, 62> name;
    std::uint16_t function;
};

struct EntryLibrary {
    std::span<const Stub> stubs;
    /// The definition that the stub stands in front of; null if there is none.
    void* (*next)(int stub);
    /// An address in the MPI library.
    const void* mpi;
    /// Whether another PMPI tool takes the program's calls before the stubs do.
    bool tool_ahead;
};

struct Adapter {
    /// Where a C stub is to jump; null for straight on.
    void* (*wrapper)(int function);
    /// What is to be called in the place of `next`, a function's next definition. Mostly that.
    void* (*stand_in)(int function, void* next);
    /// Whether a Fortran stub is to jump to `fortran_wrapper`, or straight on.
    bool (*wraps_fortran)(int stub);
    /// Takes the caller's arguments as they are, and the stub's number in %xmm0.
    void* fortran_wrapper;
    /// A library was unloaded. Called with the loader's lock held.
    void (*recheck_sites)();
};

/// An adapter's one export. Null if nothing is to be recorded.
using OpenAdapter = const Adapter*(const EntryLibrary&) noexcept;
inline constexpr const char* open_adapter_symbol = "mpitap_open_adapter";

} // namespace mpitap::mpi
