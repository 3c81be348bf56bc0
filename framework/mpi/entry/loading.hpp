// Loading the rest of mpitap, which waits until a process shows that it has something to record.
#pragma once

namespace mpitap::mpi {

/// Runs `action(argument)` holding the loader's lock, which is recursive. mpitap starts under that
/// lock and no other: starting loads libraries, and a library's constructor may start mpitap.
void with_loader_lock(void (*action)(void*), void* argument);

template <class Action>
void with_loader_lock(Action action) {
    with_loader_lock([](void* own) { (*static_cast<Action*>(own))(); }, &action);
}

/// Guarded by that lock. Probes in our own libraries, which are loaded meanwhile, stay off.
inline bool starting = false;

/// `mpitap/PREFIXNAME.so` beside this library.
void* load_beside(const char* prefix, const char* name);
/// Null, with a message, if it cannot be loaded.
void* load_runtime();

} // namespace mpitap::mpi
