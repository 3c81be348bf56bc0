/* Preloaded into MPICH's ranks, which otherwise spin through their whole time slice when they
 * outnumber the cores. Yielding would not do: Hydra gives each rank a scheduling group of its own.
 */
#include <dlfcn.h>
#include <unistd.h>

enum { polls_before_sleep = 32 };

unsigned ucp_worker_progress(void* worker) {
    static _Thread_local unsigned (*progress)(void*);
    static _Thread_local unsigned idle;
    if (progress == nullptr)
        progress = (unsigned (*)(void*))dlsym(dlopen("libucp.so.0", RTLD_LAZY), __func__);
    const unsigned events = progress(worker);
    idle = events > 0 ? 0 : idle + 1;
    if (idle % polls_before_sleep == polls_before_sleep - 1)
        usleep(1);
    return events;
}
