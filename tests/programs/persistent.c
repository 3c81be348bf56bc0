/* Persistent requests move bytes at each start, not at creation. One is never started,
 * one goes to the null process, one is waited on while inactive, one is replaced.
EXPECT calls MPI_Send_init 8
EXPECT sent MPI_Send_init 0
EXPECT calls MPI_Recv_init 2
EXPECT calls MPI_Startall 10
EXPECT sent MPI_Startall 4000
EXPECT calls MPI_Waitall 16
EXPECT calls MPI_Start 12
EXPECT sent MPI_Start 168
EXPECT calls MPI_Wait 2
EXPECT calls MPI_Request_free 10
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, n, bad = 0, out[100] = {0}, in[100];
    MPI_Request req[3], unused;
    MPI_Status st[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    MPI_Recv_init(in, 100, MPI_INT, 1 - me, 0, W, &req[0]);
    MPI_Send_init(out, 100, MPI_INT, 1 - me, 0, W, &req[1]);
    MPI_Send_init(out, 100, MPI_INT, MPI_PROC_NULL, 0, W, &req[2]);
    MPI_Send_init(out, 50, MPI_INT, 1 - me, 1, W, &unused);
    for (int i = 0; i < 5; i++) {
        out[99] = 10 * i + me;
        MPI_Startall(3, req);
        MPI_Waitall(3, req, MPI_STATUSES_IGNORE);
        bad |= in[99] != 10 * i + 1 - me || req[1] == MPI_REQUEST_NULL;
    }
    MPI_Wait(&req[0], &st[0]); /* inactive: returns at once, nothing arrives */
    bad |= st[0].MPI_TAG != MPI_ANY_TAG;
    MPI_Request_free(&req[1]);
    MPI_Send_init(out, 7, MPI_INT, 1 - me, 0, W, &req[1]); /* may reuse the handle */
    for (int i = 0; i < 3; i++) {
        out[6] = 10 * i + me;
        MPI_Start(&req[0]);
        MPI_Start(&req[1]);
        MPI_Waitall(2, req, st);
        MPI_Get_count(&st[0], MPI_INT, &n);
        bad |= n != 7 || in[6] != 10 * i + 1 - me;
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&req[i]);
    MPI_Request_free(&unused);
    MPI_Finalize();
    return bad;
}
