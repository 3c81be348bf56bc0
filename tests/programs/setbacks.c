/* setbacks HOW [ARGUMENT]: meets 1024 new call sites, prints a sum and exits with 0, after
 *   after COMMAND  rank 0 has run COMMAND
 *   hoard          each rank has opened files until it could open no more
 *   limit BYTES    each rank has lowered its file-size limit, and sent stderr to a file that long
 *   late           nothing; it meets as many more once MPI has ended */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#define FOUR(call) call call call call

static void limit(int resource, rlim_t value) {
    const struct rlimit both = {value, value};
    if (setrlimit(resource, &both) != 0)
        abort();
}

int main(int argc, char** argv) {
    int me, size, sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(argv[1], "after") == 0 && me == 0)
        (void)system(argv[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    int first = dup(0), last = first;
    if (strcmp(argv[1], "hoard") == 0) {
        limit(RLIMIT_NOFILE, 200);
        for (int next; (next = dup(0)) >= 0;)
            last = next;
    } else if (strcmp(argv[1], "limit") == 0) {
        const long bytes = strtol(argv[2], nullptr, 10);
        dup2(open("stderr", O_WRONLY | O_CREAT | O_APPEND, 0666), STDERR_FILENO);
        if (ftruncate(STDERR_FILENO, bytes) != 0)
            abort();
        limit(RLIMIT_FSIZE, bytes);
    }
    FOUR(FOUR(FOUR(FOUR(FOUR(MPI_Comm_size(MPI_COMM_WORLD, &size); sum += size;)))))
    close(first);
    for (int i = 0; i < 20 && last - i > first; i++)
        close(last - i);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (strcmp(argv[1], "late") == 0) {
        FOUR(FOUR(FOUR(FOUR(FOUR(MPI_Finalized(&size);)))))
    }
    if (me == 0)
        printf("sum %d\n", sum);
    return 0;
}
