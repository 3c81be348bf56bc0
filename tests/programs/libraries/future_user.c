/* Gets a communicator and requests from future.c, and uses them in calls that mpitap knows. */
#include <mpi.h>

int MPI_Future_dup(MPI_Comm* comm);
int MPI_Future_barrier(MPI_Comm comm, MPI_Request* request);
int mpi_future_fortran_f08ts_large_(void);
int mpi_helper_(void);

int main(int argc, char** argv) {
    int me, out[5] = {0}, in[5];
    MPI_Comm comm;
    MPI_Request requests[3];
    MPI_Init(&argc, &argv);
    const double start = MPI_Wtime();
    MPI_Future_dup(&comm);
    MPI_Comm_rank(comm, &me);
    for (int round = 0; round < 10; round++) {
        MPI_Future_barrier(comm, &requests[0]);
        MPI_Irecv(in, 5, MPI_INT, 1 - me, round, comm, &requests[1]);
        MPI_Isend(out, 3, MPI_INT, 1 - me, round, comm, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Comm_free(&comm);
    const int bad = MPI_Wtime() < start;
    MPI_Finalize();
    return bad + mpi_future_fortran_f08ts_large_() + mpi_helper_();
}
