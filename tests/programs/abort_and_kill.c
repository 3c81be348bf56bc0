/* Nobody finalizes: rank 1 aborts and the launcher kills rank 0, which is blocked.
 * All listed sends and receives have returned by then. The launcher's exit status is 42
 * when the data was right; any other status is a failure.
ENDS abnormally
EXPECT calls MPI_Init 2
EXPECT calls MPI_Send 20
EXPECT sent MPI_Send 8000
EXPECT calls MPI_Recv 21
EXPECT calls MPI_Abort 1
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, bad = 0, theirs = 1, buf[100] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (int i = 0; i < 20; i++) {
        if (i % 2 == me) {
            buf[99] = i + 1;
            MPI_Send(buf, 100, MPI_INT, 1 - me, i, W);
        } else {
            MPI_Recv(buf, 100, MPI_INT, 1 - me, i, W, MPI_STATUS_IGNORE);
            bad |= buf[99] != i + 1;
        }
    }
    if (me == 0) { /* these two calls may be cut short, so they are not listed */
        MPI_Ssend(&bad, 1, MPI_INT, 1, 100, W);
        MPI_Probe(1, 101, W, MPI_STATUS_IGNORE);
        return 1;
    }
    MPI_Recv(&theirs, 1, MPI_INT, 0, 100, W, MPI_STATUS_IGNORE);
    MPI_Abort(W, bad || theirs ? 1 : 42);
    return 1;
}
