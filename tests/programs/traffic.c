/* For 3 ranks. Rank r sends to rank r + 1 through a reversed communicator that is freed at once,
 * rank 0 to rank 2 through an intercommunicator, and each to itself; one message is large. */
#include <mpi.h>
#define W MPI_COMM_WORLD
static char out[1 << 20], in[1 << 20];
int main(int argc, char** argv) {
    int me;
    MPI_Comm reversed, side, inter;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (int round = 0; round < 110; round++) {
        MPI_Comm_split(W, 0, -me, &reversed); /* SITE reversed */
        const int there = 2 - me;
        MPI_Irecv(in, 100, MPI_CHAR, MPI_ANY_SOURCE, 0, reversed, &request);
        MPI_Send(out, 10 * (me + 1), MPI_CHAR, (there + 2) % 3, 0, reversed);
        MPI_Bcast(out, 2, MPI_CHAR, 0, reversed);
        MPI_Comm_free(&reversed);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Comm_split(W, me == 0, me, &side);
    MPI_Intercomm_create(side, 0, W, me == 0 ? 1 : 0, 7, &inter);
    if (me == 0)
        MPI_Send(out, sizeof out, MPI_CHAR, 1, 0, inter);
    if (me == 2)
        MPI_Recv(in, sizeof in, MPI_CHAR, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 5, MPI_CHAR, me, 0, in, 5, MPI_CHAR, me, 0, W, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, out, 3, MPI_SIGNED_CHAR, MPI_MAX, W);
    MPI_Finalize();
    return 0;
}
