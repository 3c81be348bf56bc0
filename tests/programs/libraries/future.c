/* Functions that a later release of the MPI library might add, with their Fortran spellings. */
#include <mpi.h>

int PMPI_Future_dup(MPI_Comm* comm) {
    return PMPI_Comm_dup(MPI_COMM_WORLD, comm);
}
int PMPI_Future_barrier(MPI_Comm comm, MPI_Request* request) {
    return PMPI_Ibarrier(comm, request);
}
int PMPI_Future_fortran_c(void) {
    return 0;
}
int MPI_Future_dup(MPI_Comm* comm) __attribute__((alias("PMPI_Future_dup")));
int MPI_Future_barrier(MPI_Comm comm, MPI_Request* request)
    __attribute__((alias("PMPI_Future_barrier")));
int mpi_future_fortran_f08ts_large_(void) __attribute__((alias("PMPI_Future_fortran_c")));
int PMPI_Future_unused(void) __attribute__((alias("PMPI_Future_fortran_c")));
int MPI_Future_unused(void) __attribute__((alias("PMPI_Future_fortran_c")));
/* Not MPI's, despite its name. */
int mpi_helper_(void) __attribute__((alias("PMPI_Future_fortran_c")));
