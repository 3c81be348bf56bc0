// Loading the rest of mpitap, which waits until a process shows that it has something to record.
#pragma once

#include <pthread.h>

namespace mpitap::mpi {

/// Held while the runtime starts.
inline pthread_mutex_t start_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
inline bool starting = false;

/// `mpitap/PREFIXNAME.so` beside this library.
void* load_beside(const char* prefix, const char* name);
/// Null, with a message, if it cannot be loaded.
void* load_runtime();

} // namespace mpitap::mpi
