/* A job that hangs: rank 1 waits for a message that nobody sends, and the others wait for it in
 * a collective operation. docs/hangs.md diagnoses it. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
    int rank, value = 1, total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (rank == 1)
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Allreduce(&value, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("total: %d\n", total);
    MPI_Finalize();
    return 0;
}
