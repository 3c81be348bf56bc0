// The way into a wrapper for every call that is not the commonest kind: a new site, a call from a
// callback or from Fortran, a clock that is a function, an observer of Enter.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi {

/// Every MPI argument and result travels in one general register or stack slot.
using Word = std::uintptr_t;

template <class... Words>
Word call_words(void* function, Words... arguments) {
    return reinterpret_cast<Word (*)(Words...)>(function)(arguments...);
}

/// Both take any MPI function's arguments as they are. The `double` before them carries bits in
/// %xmm0, where it displaces nothing.
///
/// For C, it is the call's SiteKey. The detour prepares the thread and enters the wrapper again.
extern void* const detour;
/// For Fortran, it is the stub's number.
extern void* const fortran_wrapper;

/// Where each wrapped Fortran stub goes on to.
inline std::span<void*> fortran_targets;

} // namespace mpitap::mpi
