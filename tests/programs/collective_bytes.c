/* Significant buffers of every shape of collective, in place or not, over an intercommunicator,
 * and with neighbours that are the null process.
EXPECT sent MPI_Bcast 52
EXPECT received MPI_Bcast 52
EXPECT sent MPI_Reduce 28
EXPECT received MPI_Reduce 16
EXPECT sent MPI_Gather 24
EXPECT received MPI_Gather 24
EXPECT sent MPI_Scatterv 20
EXPECT received MPI_Scatterv 20
EXPECT sent MPI_Allgatherv 20
EXPECT received MPI_Allgatherv 40
EXPECT sent MPI_Ialltoall 48
EXPECT received MPI_Ialltoall 48
EXPECT sent MPI_Alltoallw 24
EXPECT received MPI_Alltoallw 24
EXPECT sent MPI_Reduce_scatter 40
EXPECT received MPI_Reduce_scatter 20
EXPECT sent MPI_Reduce_scatter_block 32
EXPECT received MPI_Reduce_scatter_block 16
EXPECT sent MPI_Exscan 8
EXPECT received MPI_Exscan 4
EXPECT sent MPI_Neighbor_alltoall 16
EXPECT received MPI_Neighbor_alltoall 16
EXPECT sent MPI_Neighbor_allgather 8
EXPECT received MPI_Neighbor_allgather 8
*/
#include <mpi.h>
#include <stddef.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, a[32] = {0}, b[32] = {0}, counts[2] = {2, 3}, at[2] = {0, 2}, two = 2, open = 0;
    MPI_Comm inter, line;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    MPI_Bcast(a, 10, MPI_INT, 1, W);
    MPI_Reduce(me ? a : MPI_IN_PLACE, me ? nullptr : a, 3, MPI_INT, MPI_SUM, 0, W);
    if (me == 0)
        MPI_Gather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, b, 3, MPI_INT, 0, W);
    else
        MPI_Gather(a, 3, MPI_INT, nullptr, 99, MPI_DATATYPE_NULL, 0, W);
    MPI_Scatterv(a, counts, at, MPI_INT, b, counts[me], MPI_INT, 1, W);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, b, counts, at, MPI_INT, W);
    MPI_Ialltoall(a, 3, MPI_INT, b, 3, MPI_INT, W, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    const int ones[2] = {1, 1}, offsets[2] = {0, 8};
    const MPI_Datatype out[2] = {MPI_INT, MPI_DOUBLE}, in[2] = {out[me], out[me]};
    MPI_Alltoallw(a, ones, offsets, out, b, ones, offsets, in, W);
    MPI_Reduce_scatter(a, b, counts, MPI_INT, MPI_SUM, W);
    MPI_Reduce_scatter_block(a, b, 2, MPI_INT, MPI_SUM, W);
    MPI_Exscan(a, b, 1, MPI_INT, MPI_SUM, W);

    MPI_Intercomm_create(MPI_COMM_SELF, 0, W, 1 - me, 5, &inter);
    MPI_Bcast(a, 3, MPI_INT, me ? 0 : MPI_ROOT, inter);
    MPI_Reduce(a, b, 1, MPI_INT, MPI_SUM, me ? 0 : MPI_ROOT, inter);
    MPI_Comm_free(&inter);

    MPI_Cart_create(W, 1, &two, &open, 0, &line);
    MPI_Neighbor_alltoall(a, 2, MPI_INT, b, 2, MPI_INT, line);
    MPI_Neighbor_allgather(a, 1, MPI_INT, b, 1, MPI_INT, line);
    MPI_Comm_free(&line);
    MPI_Finalize();
    return 0;
}
