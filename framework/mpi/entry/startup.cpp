// Exporting every MPI name must not make a missing function look present, and a PMPI tool that
// comes first must not hide the calls. Both are settled before any other code runs.
#include "framework/mpi/entry/stubs.hpp"

#include <climits>
#include <cstring>
#include <sys/syscall.h>
#include <unistd.h>

namespace mpitap::mpi {
namespace {

using runtime::LoadedObject;

bool found_tool_ahead = false;
std::array<char, PATH_MAX> first_directory{};

/// Negative if `address` is not a stub's.
std::ptrdiff_t stub_at(std::uintptr_t address) {
    const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(&mpitap_stub_code);
    return offset < sizeof mpitap_stub_code ? static_cast<std::ptrdiff_t>(offset / sizeof(StubCode))
                                            : -1;
}

bool defined_elsewhere(const char* name) {
    return LoadedObject::find([&](const LoadedObject& object) {
               return !is_this_library(object) && object.symbol(name) != nullptr;
           })
        .has_value();
}

void clear_weak_references(const LoadedObject& object) {
    object.for_each_import([&](const LoadedObject::Import& import) {
        if (import.weak && stub_at(reinterpret_cast<std::uintptr_t>(*import.slot)) >= 0 &&
            !defined_elsewhere(import.name))
            object.store(import.slot, nullptr);
    });
}

/// A tool's MPI_X calls PMPI_X, which becomes our MPI_X.
void follow_tool(const LoadedObject& tool, const LoadedObject& self) {
    tool.for_each_import([&](const LoadedObject::Import& import) {
        const char* name = import.name + 1;
        if (std::strncmp(import.name, "PMPI", 4) != 0 && std::strncmp(import.name, "pmpi", 4) != 0)
            return;
        // A tool's MPI_Init may ask for threads of its own.
        const bool wraps =
            tool.symbol(name) != nullptr ||
            (std::strcmp(name, "MPI_Init_thread") == 0 && tool.symbol("MPI_Init") != nullptr);
        if (void* stub = self.definition(name); stub != nullptr && wraps)
            found_tool_ahead |= tool.store(import.slot, stub);
    });
}

/// They cannot be IFUNCs from the start: the loader may bind other libraries before this one.
void turn_exports_into_resolvers(const LoadedObject& self) {
    const auto symbols = self.symbols();
    self.modify(symbols.data(), symbols.size_bytes(), [&] {
        for (const Elf64_Sym& symbol : symbols)
            if (stub_at(self.base() + symbol.st_value) >= 0) {
                auto& writable = const_cast<Elf64_Sym&>(symbol);
                writable.st_value += offsetof(StubCode, resolver);
                writable.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
            }
    });
}

// The library is linked with -z initfirst, so this precedes every other constructor, libc's too.
[[gnu::constructor]] void start_up() {
    const LoadedObject self = *LoadedObject::find(is_this_library);
    bool ahead = true;
    LoadedObject::for_each([&](const LoadedObject& object) {
        ahead = ahead && object != self;
        clear_weak_references(object);
        if (ahead && !is_mpi_library(object))
            follow_tool(object, self);
    });
    turn_exports_into_resolvers(self);
    syscall(SYS_getcwd, first_directory.data(), first_directory.size());
}

} // namespace

bool tool_ahead() {
    return found_tool_ahead;
}

const char* starting_directory() {
    return first_directory.data();
}

void* mpitap_resolve(int stub) {
    notice_unloading();
    void* first = nullptr;
    int definitions = 0;
    bool mpi_loaded = false;
    LoadedObject::for_each([&](const LoadedObject& object) {
        mpi_loaded |= is_mpi_library(object);
        void* found =
            is_this_library(object) ? nullptr : object.definition(stubs[stub].name.data());
        if (found != nullptr && definitions++ == 0)
            first = found;
    });
    // With several, the right one depends on who asks, which only the first call shows.
    if (definitions > 1)
        return mpitap_stub_code[stub].bind.data();
    return first != nullptr && mpi_loaded ? mpitap_stub_code[stub].jump.data() : first;
}

} // namespace mpitap::mpi

// AddressSanitizer otherwise refuses to start behind any preloaded library. This one replaces
// none of the functions that it intercepts.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}
