/* Forks before MPI starts. The child is the rank, and loads a library with probes over and over
 * while it starts MPI. */
#include <dlfcn.h>
#include <mpi.h>
#include <mpitap/probe.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(rank, steps, "", "");
static atomic_int started;

static void* reload(void* unused) {
    while (!started && dlclose(dlopen("./plugin.so", RTLD_NOW)) == 0)
        usleep(50);
    return unused;
}

int main(int argc, char** argv) {
    int status;
    pthread_t loader;
    if (fork() != 0)
        return wait(&status) < 0 || status != 0;
    pthread_create(&loader, nullptr, reload, nullptr);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &status);
    started = 1;
    pthread_join(loader, nullptr);
    MPITAP_COUNT(rank, steps, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
