/* callcost CALLS ROUNDS PATTERN...: what a tool adds to each MPI call, in nanoseconds.
 *
 * Each round runs the pattern through MPI_*, which a tool sees, and through PMPI_*, which it does
 * not, and reads the floor. Pairing them in one process cancels what differs between launches:
 * on a virtual machine, two-rank latency alone can double. Rank 0 prints a line of JSON for each.
 * With no arguments it only starts and ends MPI, and prints its peak memory. */
#include "floor.h"

#include <float.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BURST = 64, CROWD = 4096, SITES = 384 };

static int rank;
static double out[CROWD], in[CROWD];
static MPI_Win window;
static MPI_Request unmatched;
/* A variable, as GCC takes MPICH's constant for an array that is too short. */
static MPI_Status* volatile no_statuses = MPI_STATUSES_IGNORE;

#define WORLD MPI_COMM_WORLD
#define CALL(name, ...) (tapped ? MPI_##name(__VA_ARGS__) : PMPI_##name(__VA_ARGS__))

/* The body is compiled twice, so that neither copy tests `tapped`. */
#define PATTERN(name)                                                                              \
    static inline __attribute__((always_inline)) void name##_once(int tapped);                     \
    static void name##_bare(long loops) {                                                          \
        while (loops-- > 0)                                                                        \
            name##_once(0);                                                                        \
    }                                                                                              \
    static void name##_tapped(long loops) {                                                        \
        while (loops-- > 0)                                                                        \
            name##_once(1);                                                                        \
    }                                                                                              \
    static inline void name##_once(int tapped)

PATTERN(null) {
    CALL(Send, out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
}

PATTERN(self) {
    MPI_Request requests[2];
    CALL(Irecv, in, 1, MPI_DOUBLE, rank, 0, WORLD, &requests[0]);
    CALL(Isend, out, 1, MPI_DOUBLE, rank, 0, WORLD, &requests[1]);
    CALL(Waitall, 2, requests, no_statuses);
}

PATTERN(pingpong) {
    if (rank == 0)
        CALL(Send, out, 1, MPI_DOUBLE, 1, 0, WORLD);
    CALL(Recv, in, 1, MPI_DOUBLE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        CALL(Send, out, 1, MPI_DOUBLE, 0, 0, WORLD);
}

PATTERN(rate) {
    MPI_Request requests[BURST];
    for (int i = 0; i < BURST; i++)
        if (rank == 0)
            CALL(Isend, &out[i], 1, MPI_DOUBLE, 1, 0, WORLD, &requests[i]);
        else
            CALL(Irecv, &in[i], 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
    CALL(Waitall, BURST, requests, no_statuses);
    if (rank == 0)
        CALL(Recv, in, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
    else
        CALL(Send, out, 0, MPI_BYTE, 0, 1, WORLD);
}

PATTERN(put) {
    if (rank != 0)
        return;
    for (int i = 0; i < BURST; i++)
        CALL(Put, &out[i], 1, MPI_DOUBLE, 1, i, 1, MPI_DOUBLE, window);
    CALL(Win_flush, 1, window);
}

PATTERN(allreduce) {
    CALL(Allreduce, out, in, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

PATTERN(iprobe) {
    int found;
    CALL(Iprobe, MPI_ANY_SOURCE, 7, WORLD, &found, MPI_STATUS_IGNORE);
}

PATTERN(test) {
    int done;
    CALL(Test, &unmatched, &done, MPI_STATUS_IGNORE);
}

/* Thousands of requests outstanding. */
PATTERN(crowd) {
    static MPI_Request requests[2 * CROWD];
    for (int i = 0; i < CROWD; i++)
        CALL(Irecv, &in[i], 1, MPI_DOUBLE, rank, 0, WORLD, &requests[i]);
    for (int i = 0; i < CROWD; i++)
        CALL(Isend, &out[i], 1, MPI_DOUBLE, rank, 0, WORLD, &requests[CROWD + i]);
    CALL(Waitall, 2 * CROWD, requests, no_statuses);
}

/* Hundreds of call sites. */
PATTERN(sites) {
#pragma GCC unroll 128
    for (int i = 0; i < SITES / 3; i++) {
        MPI_Request request;
        CALL(Irecv, in, 1, MPI_DOUBLE, rank, 0, WORLD, &request);
        CALL(Send, out, 1, MPI_DOUBLE, rank, 0, WORLD);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
    }
}

static const struct pattern {
    const char* name;
    void (*bare)(long);
    void (*tapped)(long);
    long calls;
} patterns[] = {
#define ROW(name, calls)                                                                           \
    { #name, name##_bare, name##_tapped, calls }
    ROW(null, 1),         ROW(self, 3),        ROW(pingpong, 2),
    ROW(rate, BURST + 2), ROW(put, BURST + 1), ROW(allreduce, 1),
    ROW(iprobe, 1),       ROW(test, 1),        ROW(crowd, 2 * CROWD + 1),
    ROW(sites, SITES),
};

static double together(void (*work)(long), long loops) {
    PMPI_Barrier(WORLD);
    return nanoseconds(work, loops);
}

static void measure(const struct pattern* pattern, long calls_wanted, long rounds) {
    const long loops = (calls_wanted + pattern->calls - 1) / pattern->calls;
    const double calls = (double)(loops * pattern->calls);
    double bare = DBL_MAX, tapped = DBL_MAX, reads = DBL_MAX;
    pattern->bare(loops);
    pattern->tapped(loops);
    counted(pattern->tapped, loops);
    for (long round = 0; round < rounds; round++) {
        keep_least(&bare, together(pattern->bare, loops) / calls);
        keep_least(&tapped, together(pattern->tapped, loops) / calls);
        keep_least(&reads, together(two_clock_reads, 2000) / 2000);
    }
    if (rank == 0)
        printf("{\"counted\": %.0f, \"calls\": %.0f, \"bare\": %f, \"added\": %f, \"floor\": %f, "
               "\"pid\": %d}\n",
               calls, calls * (double)(rounds + 2), bare, tapped - bare, reads, getpid());
}

static void run(const struct pattern* pattern, long calls, long rounds) {
    double* exposed;
    if (pattern->bare == put_bare) {
        MPI_Win_allocate(sizeof(double[BURST]), sizeof(double), MPI_INFO_NULL, WORLD, &exposed,
                         &window);
        MPI_Win_lock_all(0, window);
    }
    if (pattern->bare == test_bare)
        MPI_Irecv(in, 1, MPI_DOUBLE, rank, 9, WORLD, &unmatched);
    measure(pattern, calls, rounds);
    if (pattern->bare == test_bare) {
        MPI_Send(out, 1, MPI_DOUBLE, rank, 9, WORLD);
        MPI_Wait(&unmatched, MPI_STATUS_IGNORE);
    }
    if (pattern->bare == put_bare) {
        MPI_Win_unlock_all(window);
        MPI_Win_free(&window);
    }
}

static const struct pattern* find(const char* name) {
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (strcmp(name, patterns[i].name) == 0)
            return &patterns[i];
    return NULL;
}

int main(int argc, char** argv) {
    const long calls = argc > 3 ? strtol(argv[1], NULL, 10) : 0;
    const long rounds = argc > 3 ? strtol(argv[2], NULL, 10) : 0;
    int valid = argc == 1 || (calls > 0 && rounds > 0);
    for (int i = 3; i < argc; i++)
        valid = valid && find(argv[i]) != NULL;
    if (!valid) {
        (void)fprintf(stderr, "usage: callcost [CALLS ROUNDS PATTERN...]\n");
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 3; i < argc; i++)
        run(find(argv[i]), calls, rounds);
    MPI_Finalize();

    struct rusage usage;
    if (argc == 1 && rank == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        printf("{\"kilobytes\": %ld}\n", usage.ru_maxrss);
    return 0;
}
