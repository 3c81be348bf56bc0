/* Another PMPI tool. Its MPI_Barrier makes calls of its own, and it prints what it saw. */
#include <mpi.h>
#include <stdio.h>
static int barriers;
int MPI_Comm_rank(MPI_Comm comm, int* rank) {
    return PMPI_Comm_rank(comm, rank);
}
int MPI_Init(int* argc, char*** argv) {
    int level;
    return PMPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &level);
}
int MPI_Barrier(MPI_Comm comm) {
    int rank;
    PMPI_Comm_rank(comm, &rank);
    MPI_Comm_rank(comm, &rank);
    const int result = PMPI_Barrier(comm);
    barriers++;
    return result;
}
int MPI_Finalize(void) {
    printf("tool saw %d barriers\n", barriers);
    return PMPI_Finalize();
}
