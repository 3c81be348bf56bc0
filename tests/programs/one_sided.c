/* A put is sent and a get received; MPI_NO_OP sends nothing, and the null process moves nothing.
EXPECT calls MPI_Put 22
EXPECT sent MPI_Put 320
EXPECT received MPI_Get 24
EXPECT sent MPI_Accumulate 16
EXPECT sent MPI_Get_accumulate 0
EXPECT received MPI_Get_accumulate 8
EXPECT sent MPI_Fetch_and_op 8
EXPECT received MPI_Fetch_and_op 8
EXPECT sent MPI_Compare_and_swap 16
EXPECT received MPI_Compare_and_swap 8
EXPECT sent MPI_Rput 40
EXPECT calls MPI_Win_fence 4
*/
#include <mpi.h>
#include <stddef.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, *base, out[8] = {0}, in[8];
    MPI_Win window;
    MPI_Request request;
    MPI_Group world, other;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    const int peer = 1 - me;
    MPI_Win_allocate(1024, 4, MPI_INFO_NULL, W, &base, &window); /* SITE MPI_Win_allocate */

    MPI_Win_fence(0, window);
    for (MPI_Aint i = 0; i < 10; i++)
        MPI_Put(out, 4, MPI_INT, peer, 4 * i, 4, MPI_INT, window);
    MPI_Put(out, 4, MPI_INT, MPI_PROC_NULL, 0, 4, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Comm_group(W, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Get(in, 3, MPI_INT, peer, 0, 3, MPI_INT, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Barrier(W);

    MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
    MPI_Accumulate(out, 2, MPI_INT, peer, 50, 2, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(nullptr, 0, MPI_INT, in, 1, MPI_INT, peer, 60, 1, MPI_INT, MPI_NO_OP,
                       window);
    MPI_Win_unlock(peer, window);

    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(out, &in[0], MPI_INT, peer, 70, MPI_SUM, window);
    MPI_Compare_and_swap(&out[0], &out[1], &in[1], MPI_INT, peer, 80, window);
    MPI_Win_flush_local_all(window);
    MPI_Win_flush(peer, window);
    MPI_Rput(out, 5, MPI_INT, peer, 90, 5, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
