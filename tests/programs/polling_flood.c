/* Rank 1 polls 200000 times in vain while 100 messages wait unreceived, then takes them
 * in reverse order. A trace of every poll is huge. Rank 0 has nothing to poll for.
EXPECT calls MPI_Iprobe 100000
EXPECT calls MPI_Test 100000
EXPECT calls MPI_Isend 100
EXPECT sent MPI_Isend 400
EXPECT calls MPI_Probe 1
EXPECT calls MPI_Recv 100
EXPECT calls MPI_Irecv 1
EXPECT calls MPI_Barrier 2
EXPECT calls MPI_Waitall 1
EXPECT calls MPI_Send 1
EXPECT sent MPI_Send 4
EXPECT calls MPI_Wait 1
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, flag, last = 0, bad = 0, v[100];
    MPI_Request req[100];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    if (me == 0) {
        for (int i = 0; i < 100; i++) {
            v[i] = 7 * i;
            MPI_Isend(&v[i], 1, MPI_INT, 1, i, W, &req[i]);
        }
        MPI_Barrier(W);
        MPI_Waitall(100, req, MPI_STATUSES_IGNORE);
        MPI_Send(&v[99], 1, MPI_INT, 1, 500, W);
    } else {
        MPI_Irecv(&last, 1, MPI_INT, 0, 500, W, &req[0]);
        MPI_Probe(0, 99, W, MPI_STATUS_IGNORE);
        for (int i = 0; i < 100000; i++) {
            MPI_Iprobe(0, 600, W, &flag, MPI_STATUS_IGNORE);
            bad |= flag;
            MPI_Test(&req[0], &flag, MPI_STATUS_IGNORE);
            bad |= flag;
        }
        MPI_Barrier(W);
        for (int i = 99; i >= 0; i--) {
            MPI_Recv(&v[i], 1, MPI_INT, 0, i, W, MPI_STATUS_IGNORE);
            bad |= v[i] != 7 * i;
        }
        MPI_Wait(&req[0], MPI_STATUS_IGNORE);
        bad |= last != 693;
    }
    MPI_Finalize();
    return bad;
}
