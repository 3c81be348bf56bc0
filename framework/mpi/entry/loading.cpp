#include "framework/mpi/entry/loading.hpp"

#include "framework/mpi/entry/stubs.hpp"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

struct mpitap_probe;

namespace mpitap::mpi {
namespace {

/// Calls one of the runtime's exports, which may start it.
template <class Result, class... Arguments>
Result ask_runtime(const char* name, Arguments... arguments) {
    const int saved_errno = errno;
    // A constructor holds the loader's lock, which a thread that is starting the runtime needs.
    timespec deadline{};
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    if (pthread_mutex_timedlock(&start_mutex, &deadline) != 0) {
        dprintf(STDERR_FILENO,
                "mpitap: a library that was loaded while mpitap started is left out\n");
        return Result();
    }
    struct Unlock {
        ~Unlock() {
            starting = was_starting;
            pthread_mutex_unlock(&start_mutex);
            errno = error;
        }
        bool was_starting;
        int error;
    } const unlock{starting, saved_errno};
    if (starting) // One of our own libraries has probes.
        return Result();
    starting = true;
    void* runtime = load_runtime();
    if (runtime == nullptr)
        return Result();
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(runtime, name))(arguments...);
}

} // namespace

void* load_beside(const char* prefix, const char* name) {
    const char* self = runtime::LoadedObject::find(is_this_library)->path();
    std::array<char, PATH_MAX> resolved{}, path{};
    const char* real = realpath(self, resolved.data()) != nullptr ? resolved.data() : self;
    const char* slash = std::strrchr(real, '/');
    (void)std::snprintf(path.data(), path.size(), "%.*smpitap/%s%s.so",
                        static_cast<int>(slash != nullptr ? slash + 1 - real : 0), real, prefix,
                        name);
    return dlopen(path.data(), RTLD_LAZY | RTLD_LOCAL);
}

void* load_runtime() {
    void* runtime = load_beside("libmpitap-", "runtime");
    if (runtime == nullptr)
        dprintf(STDERR_FILENO, "mpitap: not recording: %s\n", dlerror());
    else
        *static_cast<const char**>(dlsym(runtime, "mpitap_starting_directory")) =
            starting_directory();
    return runtime;
}

/// For the constructor in mpitap/probe.h.
extern "C" [[gnu::visibility("default")]] void mpitap_attach_probes(mpitap_probe* first,
                                                                    mpitap_probe* end) {
    ask_runtime<void>("mpitap_offer_probes", first, end);
}

/// For libmpitap-eventlog: the process's mpitap::Host, or null.
extern "C" [[gnu::visibility("default")]] void* mpitap_own_host() {
    return ask_runtime<void*>("mpitap_start_host");
}

} // namespace mpitap::mpi
