/* Collectives whose ignored arguments (in place, or away from the root) hold null
 * types, null arrays and nonsense counts. Anything that looks at them fails.
EXPECT calls MPI_Allgather 2
EXPECT calls MPI_Gatherv 2
EXPECT calls MPI_Scatterv 2
EXPECT calls MPI_Alltoallv 2
EXPECT calls MPI_Alltoallw 2
EXPECT calls MPI_Reduce 2
*/
#include <mpi.h>
#include <stddef.h>
#define W MPI_COMM_WORLD
#define NONE MPI_DATATYPE_NULL
int main(int argc, char** argv) {
    int me, bad = 0, one[2] = {1, 1}, at[2] = {0, 1}, bytes[2] = {0, sizeof(int)};
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    int v[2] = {0, 0}, x = 21;
    v[me] = 10 + me;
    MPI_Allgather(MPI_IN_PLACE, 123456, NONE, v, 1, MPI_INT, W);
    bad |= v[0] != 10 || v[1] != 11;
    if (me == 0) {
        MPI_Gatherv(MPI_IN_PLACE, 123456, NONE, v, one, at, MPI_INT, 0, W);
        bad |= v[0] != 10 || v[1] != 21;
        v[1] = 31;
        MPI_Scatterv(v, one, at, MPI_INT, MPI_IN_PLACE, 123456, NONE, 0, W);
    } else {
        MPI_Gatherv(&x, 1, MPI_INT, nullptr, nullptr, nullptr, NONE, 0, W);
        MPI_Scatterv(nullptr, nullptr, nullptr, NONE, &x, 1, MPI_INT, 0, W);
        bad |= x != 31;
    }
    v[0] = 10 * me, v[1] = 10 * me + 1;
    MPI_Alltoallv(MPI_IN_PLACE, nullptr, nullptr, NONE, v, one, at, MPI_INT, W);
    bad |= v[0] != me || v[1] != 10 + me;
    MPI_Alltoallw(MPI_IN_PLACE, nullptr, nullptr, nullptr, v, one, bytes, types, W);
    bad |= v[0] != 10 * me || v[1] != 10 * me + 1;
    x = me + 1;
    MPI_Reduce(me ? &x : MPI_IN_PLACE, me ? nullptr : &x, 1, MPI_INT, MPI_SUM, 0, W);
    bad |= me == 0 && x != 3;
    MPI_Finalize();
    return bad;
}
