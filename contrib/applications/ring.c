/* In each of 10 rounds, rank r sends r + 1 integers to the next rank, puts one into it, and joins a
 * reduction over the ranks of its parity. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    int me, size, total = 0, *exposed;
    MPI_Comm half;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, me % 2, me, &half);
    /* MPICH 4.0 by itself mixes up windows of a few bytes. */
    MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &exposed, &window);
    int *out = calloc(size, sizeof(int)), *in = calloc(size, sizeof(int));
    const int next = (me + 1) % size;
    MPI_Win_fence(0, window);
    for (int round = 0; round < 10; round++) {
        MPI_Request request;
        out[0] = me + round;
        MPI_Irecv(in, size, MPI_INT, MPI_ANY_SOURCE, round, MPI_COMM_WORLD, &request);
        MPI_Send(out, me + 1, MPI_INT, next, round, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Put(in, 1, MPI_INT, next, 0, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        total += in[0];
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_MAX, half);
    }
    if (me == 0)
        printf("total %d, put %d\n", total, *exposed);
    free(in);
    free(out);
    MPI_Win_free(&window);
    MPI_Comm_free(&half);
    MPI_Finalize();
    return 0;
}
