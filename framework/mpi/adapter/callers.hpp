// Whose call is this? The program's, its Fortran binding's, another tool's, or the library's own.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi {

struct Function {
    Kind kind = Kind::local;
    void* wrapper = nullptr; ///< Null if this ABI's header does not declare it.
    bool plain = true;       ///< Nothing is read from its arguments.
    runtime::Waiting waiting = runtime::Waiting::nothing; ///< If it is plain.
    bool essential = false;  ///< Wrapped for every module: it may block, or it changes a handle.
};

/// By function number.
inline std::span<const Function> functions;
std::span<const Function> describe_functions();

struct Route {
    runtime::CallSite* site; ///< Null if the call is not the program's.
    void* next;              ///< Where to pass it on in that case.
};

/// The slow half of route().
Route find_route(const void* caller, int stub) noexcept;

/// After this, Thread::current is the calling thread's own if the route has a site.
[[gnu::always_inline]] inline Route route(const void* caller, int function, int stub) {
    const runtime::Thread& thread = *runtime::Thread::current;
    const std::uint64_t key = runtime::SiteKey::of(caller, static_cast<std::uint64_t>(function)) |
                              thread.pause_flag.load(std::memory_order_relaxed);
    if (const auto& slot = thread.sites.first_probe(key); slot.key == key) [[likely]] {
        if (slot.site == nullptr)
            __builtin_unreachable();
        return {slot.site, nullptr};
    }
    return find_route(caller, stub);
}

/// The calling thread's site for the same call as another thread's `site`. Null on failure.
runtime::CallSite* own_twin(const runtime::CallSite& site) noexcept;

/// Sends the C calls that `fortran_function` makes on the program's behalf to our wrappers.
void follow_binding(const void* fortran_function);

} // namespace mpitap::mpi
