/* Heat diffusion along a rod, with a planted bottleneck: the last rank is given four times the
 * cells of the others, so its neighbour spends most of the run waiting in exchange_halos. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 400, CELLS = 200000 };

static void exchange_halos(double* rod, int cells, int left, int right) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(&rod[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&rod[cells + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&rod[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&rod[cells], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

static double relax(double* rod, int cells) {
    double heat = 0;
    for (int i = 1; i <= cells; i++) {
        rod[i] = (rod[i - 1] + rod[i + 1]) / 2;
        heat += rod[i];
    }
    return heat;
}

int main(int argc, char** argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int last = rank == size - 1, cells = last ? 4 * CELLS : CELLS;
    double* rod = malloc((size_t)(cells + 2) * sizeof *rod);
    if (rod == NULL)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < cells + 2; i++)
        rod[i] = 1 + i % 7;

    double heat = 0, total = 0;
    for (int step = 0; step < STEPS; step++) {
        exchange_halos(rod, cells, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       last ? MPI_PROC_NULL : rank + 1);
        heat = relax(rod, cells);
    }
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("heat after %d steps: %.1f\n", STEPS, total);
    free(rod);
    MPI_Finalize();
    return 0;
}
