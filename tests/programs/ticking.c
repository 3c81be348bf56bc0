/* ticking messages|barriers|nothing: for a second, the ranks talk in that way every 10 ms. After
 * each time they call MPI_Comm_size, and write down the true time before and after that. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define W MPI_COMM_WORLD
static long long true_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int argc, char** argv) {
    int me, size, word = 0;
    char name[32];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    (void)snprintf(name, sizeof name, "truth-%d", me);
    FILE* truth = fopen(name, "w");
    for (int tick = 0; tick < 100; tick++) {
        usleep(10000);
        for (int i = 0; i < 20; i++)
            if (argv[1][0] == 'b')
                MPI_Barrier(W);
            else if (argv[1][0] == 'm' && i % 2 == me)
                MPI_Send(&word, 1, MPI_INT, 1 - me, 0, W);
            else if (argv[1][0] == 'm')
                MPI_Recv(&word, 1, MPI_INT, 1 - me, 0, W, MPI_STATUS_IGNORE);
        const long long before = true_time();
        MPI_Comm_size(W, &size);
        (void)fprintf(truth, "%lld %lld\n", before, true_time());
    }
    MPI_Finalize();
    return fclose(truth);
}
