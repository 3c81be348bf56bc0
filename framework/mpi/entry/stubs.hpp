// The stubs of stubs.S, and the objects around this library.
#pragma once

#include "framework/mpi/interface.hpp"
#include "framework/runtime/loaded_object.hpp"

namespace mpitap::mpi {

/// One stub's machine code, in the parts that can be jumped to.
struct StubCode {
    std::array<char, 8> jump;
    std::array<char, 12> bind;
    std::array<char, 12> fortran;
    std::array<char, 16> resolver;
};

inline constexpr Stub stubs[] = {
// NOLINT(modernize-avoid-c-arrays): too long for deduction.
#define MPITAP_STUB(name, function) {{#name}, function},
#include "stubs.def"
#undef MPITAP_STUB
};
inline constexpr std::size_t stub_count = std::size(stubs);

extern "C" {
[[gnu::visibility("hidden")]] extern std::array<StubCode, stub_count> mpitap_stub_code;
[[gnu::visibility("hidden")]] extern std::array<void*, stub_count> mpitap_slots;

/// Finds where a call from `caller` goes, and remembers it in the slot.
void* mpitap_bind(int stub, const void* caller);
/// What a reference to the stub's name gets, in an object that is bound after start-up.
void* mpitap_resolve(int stub);
}

inline bool is_this_library(const runtime::LoadedObject& object) {
    return object.contains(&mpitap_stub_code);
}

/// A serial stand-in defines MPI_Init too, but not this.
inline bool is_mpi_library(const runtime::LoadedObject& object) {
    return object.symbol("PMPI_Init") != nullptr;
}

/// Whether a PMPI tool was found ahead of this library at start-up.
bool tool_ahead();
/// The working directory before the program could change it.
const char* starting_directory();
/// Tells the adapter if a library has been unloaded, as another may now have its addresses.
void notice_unloading();

} // namespace mpitap::mpi
