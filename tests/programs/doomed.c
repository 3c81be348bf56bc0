/* doomed early|late MICROSECONDS: each rank gets SIGKILL that long after main begins, or after
 * MPI_Init returns. The file done-RANK counts its calls that returned, from MPI_Init on. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#define FOUR(call) call call call call
#define COUNTED_CALL MPI_Comm_size(MPI_COMM_WORLD, &size), ++*done;

static void doom(const char* microseconds) {
    const long delay = strtol(microseconds, nullptr, 10);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec when = {.it_value = {delay / 1000000, delay % 1000000 * 1000 + 1}};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &when, nullptr) != 0)
        abort();
}

int main(int argc, char** argv) {
    int me, size, value = 0;
    char name[32];
    if (argv[1][0] == 'e')
        doom(argv[2]);
    MPI_Init(&argc, &argv);
    PMPI_Comm_rank(MPI_COMM_WORLD, &me);
    (void)snprintf(name, sizeof name, "done-%d", me);
    const int file = open(name, O_RDWR | O_CREAT, 0666);
    if (ftruncate(file, sizeof(long)) != 0)
        abort();
    volatile long* done = mmap(nullptr, sizeof(long), PROT_WRITE, MAP_SHARED, file, 0);
    *done = 1;
    if (argv[1][0] == 'l')
        doom(argv[2]);
    for (;;) {
        /* New sites, so that the rank's file is growing at some of the moments. */
        FOUR(FOUR(FOUR(FOUR(FOUR(COUNTED_CALL)))))
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - me, 0, 1 - me, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
        ++*done;
    }
}
