// Whose call is this? The program's, its Fortran binding's, another tool's, or the library's own.
#pragma once

#include "framework/mpi/adapter/library.hpp"
#include "framework/mpi/adapter/python.hpp"

namespace mpitap::mpi {

struct Function {
    Kind kind = Kind::local;
    void* wrapper = nullptr; ///< Null if this ABI's header does not declare it.
    bool plain = true;       ///< Nothing is read from its arguments.
    runtime::Waiting waiting = runtime::Waiting::nothing; ///< If it is plain.
    bool essential = false; ///< Wrapped for every module: it may block, or it changes a handle.
    int changed_type = -1;  ///< The argument, if any, that points to a type with a new meaning.
};

/// By function number.
inline std::span<const Function> functions;
std::span<const Function> describe_functions();

struct Route {
    runtime::CallSite* site; ///< Null if the call is not the program's.
    void* next;              ///< Where to pass it on in that case.
};

/// mpi4py's return addresses are never kept as sites: the script's line stands in their place.
[[gnu::always_inline]] inline std::uint64_t python_key(const runtime::Thread& thread,
                                                       int function) {
    const auto number = static_cast<std::uint64_t>(function);
    // With the function in the low bits too, since only those spread the keys of one line.
    const std::uint64_t address = store::script_line_mark | number |
                                  std::uint64_t{python::current_line()} << store::script_line_shift;
    return runtime::SiteKey::of(reinterpret_cast<const void*>(address), number) |
           thread.pause_flag();
}

/// After this, Thread::current is the calling thread's own if the route has a site.
Route find_route(const void* caller, int stub) noexcept;

/// The calling thread's site for the same call as another thread's `site`. Null on failure.
runtime::CallSite* own_twin(const runtime::CallSite& site) noexcept;

/// Sends the C calls that `fortran_function` makes on the program's behalf to our wrappers.
void follow_binding(const void* fortran_function);

} // namespace mpitap::mpi
