/* Each rank sends the other a message that is large enough to be copied directly, and counts it. */
#include <mpi.h>
#include <mpitap/probe.h>

MPITAP_DECLARE_COUNTER(debugged, sends, "", "");
static char out[1 << 20], in[1 << 20];

int main(int argc, char** argv) {
    int me;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Irecv(in, sizeof in, MPI_CHAR, 1 - me, 0, MPI_COMM_WORLD, &request);
    MPI_Send(out, sizeof out, MPI_CHAR, 1 - me, 0, MPI_COMM_WORLD); /* SITE send */
    MPITAP_COUNT(debugged, sends, 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
