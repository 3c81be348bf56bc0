/* Forks while other threads meet probes, then leaves by pthread_exit. */
#include <mpitap/probe.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(os, linux, "", "Named as a macro is");
MPITAP_DECLARE_EVENT(os, unix, "", "So is this", "%d");

static void* hit(void* unused) {
    MPITAP_COUNT(os, linux, 1);
    MPITAP_EVENT(os, unix, 1);
    return unused;
}

static void* start_threads(void* unused) {
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        pthread_create(&thread, nullptr, hit, nullptr);
        pthread_join(thread, nullptr);
    }
    return unused;
}

int main(void) {
    pthread_t starter;
    pthread_create(&starter, nullptr, start_threads, nullptr);
    for (int i = 0; i < 100; i++)
        if (fork() == 0)
            _exit(hit(nullptr) != nullptr);
        else
            wait(nullptr);
    pthread_exit(nullptr);
}
