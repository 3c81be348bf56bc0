/* Calls made while paused are left out, but their handles are still followed: a request prepared
 * in the pause has its size, and a receive posted before it gets its bytes.
EXPECT calls MPI_Barrier 4
EXPECT calls MPI_Send 0
EXPECT calls MPI_Send_init 0
EXPECT sent MPI_Start 56
EXPECT received MPI_Irecv 24
EXPECT calls MPI_Initialized 4
EXPECT calls MPI_Finalized 2
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, flag, out[8] = {0}, in[8];
    MPI_Request receive, send;
    MPI_Initialized(&flag);
    MPI_Init(&argc, &argv);
    MPI_Initialized(&flag);
    MPI_Comm_rank(W, &me);
    MPI_Irecv(in, 8, MPI_INT, 1 - me, 0, W, &receive);
    for (int i = 0; i < 3; i++) {
        MPI_Pcontrol(i != 1);
        MPI_Barrier(W);
    }
    MPI_Pcontrol(0);
    MPI_Pcontrol(2); /* neither pauses nor resumes */
    MPI_Send(out, 3, MPI_INT, 1 - me, 0, W);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Send_init(out, 7, MPI_INT, 1 - me, 1, W, &send);
    MPI_Irecv(in, 8, MPI_INT, 1 - me, 1, W, &receive);
    MPI_Pcontrol(1);
    MPI_Start(&send);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Request_free(&send);
    MPI_Finalize();
    MPI_Finalized(&flag);
    return 0;
}
