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
        pthread_create(&thread, NULL, hit, NULL);
        pthread_join(thread, NULL);
    }
    return unused;
}

int main(void) {
    pthread_t starter;
    pthread_create(&starter, NULL, start_threads, NULL);
    for (int i = 0; i < 100; i++)
        if (fork() == 0)
            _exit(hit(NULL) != NULL);
        else
            wait(NULL);
    pthread_exit(NULL);
}
