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

struct Task {
    void (*action)(void*);
    void* argument;
};
[[gnu::tls_model("initial-exec")]] thread_local Task task;

/// Shows `use` one of the runtime's exports, which may start it.
void ask_runtime(const char* name, auto use) {
    const int saved_errno = errno;
    with_loader_lock([&] {
        if (starting)
            return;
        starting = true;
        if (void* runtime = load_runtime())
            use(dlsym(runtime, name));
        starting = false;
    });
    errno = saved_errno;
}

} // namespace

// glibc offers no way to take its lock, but dlsym holds it while it runs an IFUNC's resolver.
extern "C" void (*mpitap_run_task())() {
    const Task own = task;
    own.action(own.argument);
    return [] {};
}
extern "C" [[gnu::visibility("default"), gnu::ifunc("mpitap_run_task")]] void mpitap_locked_task();

void with_loader_lock(void (*action)(void*), void* argument) {
    task = {action, argument};
    [[maybe_unused]] const void* done = dlsym(RTLD_DEFAULT, "mpitap_locked_task");
    task = {};
}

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
    ask_runtime("mpitap_offer_probes", [&](void* offer) {
        reinterpret_cast<decltype(&mpitap_attach_probes)>(offer)(first, end);
    });
}

/// For libmpitap-eventlog: the process's mpitap::Host, or null.
extern "C" [[gnu::visibility("default")]] void* mpitap_own_host() {
    void* host = nullptr;
    ask_runtime("mpitap_start_host",
                [&](void* start) { host = reinterpret_cast<void* (*)()>(start)(); });
    return host;
}

} // namespace mpitap::mpi
