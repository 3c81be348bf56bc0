/* Null requests, empty request lists, ignored statuses, wildcard receives, the null
 * process, a cancelled receive, and a send whose request is freed and never waited on.
EXPECT calls MPI_Wait 4
EXPECT calls MPI_Waitall 4
EXPECT calls MPI_Waitany 2
EXPECT calls MPI_Waitsome 4
EXPECT calls MPI_Irecv 6
EXPECT calls MPI_Cancel 2
EXPECT calls MPI_Isend 4
EXPECT sent MPI_Isend 24
EXPECT calls MPI_Request_free 2
EXPECT calls MPI_Send 2
EXPECT sent MPI_Send 0
EXPECT calls MPI_Sendrecv 2
EXPECT sent MPI_Sendrecv 12
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, n, idx[3], bad = 0, in[64] = {0};
    MPI_Request r[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL}, s;
    MPI_Status st;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    int out[3] = {me, me, 40 + me};
    MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    MPI_Waitall(0, r, MPI_STATUSES_IGNORE);
    MPI_Waitany(3, r, &n, MPI_STATUS_IGNORE);
    bad |= n != MPI_UNDEFINED;
    MPI_Waitsome(3, r, &n, idx, MPI_STATUSES_IGNORE);
    bad |= n != MPI_UNDEFINED;
    MPI_Irecv(in, 64, MPI_INT, 1 - me, 777, W, &r[0]);
    MPI_Cancel(&r[0]);
    MPI_Wait(&r[0], &st);
    MPI_Test_cancelled(&st, &n);
    bad |= !n;
    MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, W, &r[2]);
    MPI_Isend(out, 3, MPI_INT, 1 - me, 5, W, &s);
    MPI_Request_free(&s);
    MPI_Waitsome(3, r, &n, idx, MPI_STATUSES_IGNORE);
    bad |= n != 1 || idx[0] != 2 || in[2] != 41 - me;
    MPI_Send(out, 3, MPI_INT, MPI_PROC_NULL, 0, W);
    MPI_Isend(out, 3, MPI_INT, MPI_PROC_NULL, 0, W, &r[0]);
    MPI_Irecv(in, 64, MPI_INT, MPI_PROC_NULL, 0, W, &r[2]);
    MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, 3, MPI_INT, me ? MPI_PROC_NULL : 1, 6, in, 64, MPI_INT,
                 me ? 0 : MPI_PROC_NULL, 6, W, &st);
    bad |= st.MPI_SOURCE != (me ? 0 : MPI_PROC_NULL);
    MPI_Barrier(W); /* after this the freed sends are known to have arrived */
    MPI_Finalize();
    return bad;
}
