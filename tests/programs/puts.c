/* Rank 0 puts 1 + 2 + ... + 10 doubles into rank 1. */
#include <mpi.h>
int main(int argc, char** argv) {
    int me;
    double *base, out[10] = {0};
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Win_allocate(sizeof out, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    for (int count = 1; count <= 10; count++) {
        MPI_Win_fence(0, window);
        if (me == 0)
            MPI_Put(out, count, MPI_DOUBLE, 1, 0, count, MPI_DOUBLE, window);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
