/* callcost CALLS ROUNDS PATTERN...: what a tool adds to each MPI call, in nanoseconds.
 *
 * Each round runs the pattern through MPI_*, which a tool sees, and through PMPI_*, which it does
 * not, and reads the floor. Pairing them in one process cancels what differs between launches:
 * on a virtual machine, two-rank latency alone can double. Rank 0 prints a line of JSON for each.
 * With no arguments it only starts and ends MPI, and prints its peak memory. */
#include "floor.h"
#include "patterns.h"

#include <float.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The time that all of its ranks and threads take. */
static double together(void (*work)(long), long loops, int threads) {
    double slowest = 0;
    PMPI_Barrier(MPI_COMM_WORLD);
#pragma omp parallel if (threads > 1) num_threads(threads) reduction(max : slowest)
    {
#pragma omp barrier
        slowest = nanoseconds(work, loops);
    }
    return slowest;
}

static void measure(const struct pattern* pattern, long calls_wanted, long rounds) {
    const long loops = (calls_wanted + pattern->calls - 1) / pattern->calls;
    const double calls = (double)(loops * pattern->calls);
    const int threads = pattern->threads > 1 ? pattern->threads : 1;
    double bare = DBL_MAX, tapped = DBL_MAX, reads = DBL_MAX;
    if (pattern->open != nullptr)
        pattern->open();
    pattern->bare(loops);
    pattern->tapped(loops);
    counted(pattern->tapped, loops);
    for (long round = 0; round < rounds; round++) {
        keep_least(&bare, together(pattern->bare, loops, threads) / calls / threads);
        keep_least(&tapped, together(pattern->tapped, loops, threads) / calls / threads);
        keep_least(&reads, together(two_clock_reads, 2000, 1) / 2000);
    }
    if (pattern->close != nullptr)
        pattern->close();
    if (rank == 0)
        printf("{\"counted\": %.0f, \"calls\": %.0f, \"bare\": %f, \"taken\": %f, \"floor\": %f, "
               "\"pid\": %d}\n",
               calls, calls * (double)(rounds * threads + 2), bare, tapped, reads, getpid());
}

int main(int argc, char** argv) {
    const long calls = argc > 3 ? strtol(argv[1], nullptr, 10) : 0;
    const long rounds = argc > 3 ? strtol(argv[2], nullptr, 10) : 0;
    int valid = argc == 1 || (calls > 0 && rounds > 0), level = MPI_THREAD_SINGLE;
    for (int i = 3; i < argc && valid; i++) {
        valid = find_pattern(argv[i]) != nullptr;
        if (valid && find_pattern(argv[i])->threads > 0)
            level = MPI_THREAD_MULTIPLE;
    }
    if (!valid) {
        (void)fprintf(stderr, "usage: callcost [CALLS ROUNDS PATTERN...]\n");
        return 2;
    }
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 3; i < argc; i++)
        measure(find_pattern(argv[i]), calls, rounds);
    MPI_Finalize();

    struct rusage usage;
    if (argc == 1 && rank == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        printf("{\"kilobytes\": %ld}\n", usage.ru_maxrss);
    return 0;
}
