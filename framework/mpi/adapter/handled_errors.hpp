// Once the program's own error handler has run, MPICH since 4.3 returns MPI_SUCCESS from the failed
// call. The program must get that too, but a wrapper that did would count bytes and ask about bad
// handles. So when a program creates a handler there, its calls take the detour, and end up in
// call_wrapper().
#pragma once

#include "framework/mpi/adapter/detour.hpp"

#include <utility>

namespace mpitap::mpi::handled_errors {

/// As Adapter::stand_in. It gives `next` itself unless that is a C function that creates a handler.
void* stand_in(int stub, void* next);

inline std::atomic<bool> are_watched = false;

struct Outcome {
    const runtime::CallSite* site = nullptr; ///< Of the call that is about to reach the library.
    int handled = MPI_SUCCESS; ///< What a handler was given during the innermost call.
    bool revealed = false;     ///< The wrapper was told so, in the place of success.
};
inline thread_local Outcome outcome;

template <class... Words>
Word call_library(Words... arguments) {
    const int of_outer_call = std::exchange(outcome.handled, MPI_SUCCESS);
    const Word result = call_words(outcome.site->destination, arguments...);
    const int handled = std::exchange(outcome.handled, of_outer_call);
    outcome.revealed = handled != MPI_SUCCESS && static_cast<int>(result) == MPI_SUCCESS;
    return outcome.revealed ? static_cast<Word>(handled) : result;
}

/// The wrapper sees a failure as one, and the program sees what the library returned.
template <class... Words>
[[gnu::noinline]] Word call_wrapper(void* wrapper, runtime::CallSite& site, Words... arguments) {
    site.next = reinterpret_cast<void*>(&call_library<Words...>);
    outcome.site = &site;
    const Word result = call_words(wrapper, arguments...);
    return std::exchange(outcome.revealed, false) ? Word{MPI_SUCCESS} : result;
}

} // namespace mpitap::mpi::handled_errors
