/* Three phases in which the others wait for rank 0. The arguments are each phase's milliseconds. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static int rank;

static void work(const char* milliseconds) {
    if (rank == 0)
        usleep(1000 * strtol(milliseconds, nullptr, 10));
}

int main(int argc, char** argv) {
    int first = 1, second = 2, third = 3;
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy); /* SITE dup */
    MPI_Barrier(copy);
    /* MORE */
    work(argv[1]);
    MPI_Bcast(&first, 1, MPI_INT, 0, copy); /* SITE first */
    work(argv[2]);
    MPI_Bcast(&second, 1, MPI_INT, 0, copy); /* SITE second */
    work(argv[3]);
    MPI_Bcast(&third, 1, MPI_INT, 0, copy); /* SITE third */
    MPI_Finalize();
    return 0;
}
