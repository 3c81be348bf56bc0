/* The large-count entry points are separate symbols and easily missed. A count and a
 * type size above 32 bits go to the null process, so no large transfer takes place.
NEEDS mpi4
EXPECT calls MPI_Send_c 7
EXPECT sent MPI_Send_c 4000
EXPECT calls MPI_Recv_c 5
EXPECT calls MPI_Send 2
EXPECT sent MPI_Send 0
EXPECT calls MPI_Alltoallv_c 2
EXPECT calls MPI_Type_contiguous_c 2
EXPECT calls MPI_Type_size_c 2
*/
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    const MPI_Count huge = ((MPI_Count)1 << 32) + 5;
    int me, bad = 0, in[4] = {0};
    double buf[100] = {0};
    MPI_Count size;
    MPI_Datatype big;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (int i = 1; i <= 5; i++) {
        buf[99] = me ? 0 : i;
        if (me == 0)
            MPI_Send_c(buf, 100, MPI_DOUBLE, 1, i, W);
        else
            MPI_Recv_c(buf, 100, MPI_DOUBLE, 0, i, W, MPI_STATUS_IGNORE);
        bad |= buf[99] != i;
    }
    int out[3] = {10 * me, 10 * me + 1, 10 * me + 2}; /* one to rank 0, two to rank 1 */
    MPI_Count give[2] = {1, 2}, take[2] = {me + 1, me + 1};
    MPI_Aint from[2] = {0, 1}, to[2] = {0, 2};
    MPI_Alltoallv_c(out, give, from, MPI_INT, in, take, to, MPI_INT, W);
    bad |= in[0] != me || in[2] != 10 + me || in[3] != 12 * me;
    void* span = mmap(nullptr, huge, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (span == MAP_FAILED)
        MPI_Abort(W, 2); /* address space only, never touched */
    MPI_Send_c(span, huge, MPI_BYTE, MPI_PROC_NULL, 0, W);
    MPI_Type_contiguous_c(huge, MPI_BYTE, &big);
    MPI_Type_commit(&big);
    MPI_Type_size_c(big, &size);
    bad |= size != huge;
    MPI_Send(span, 1, big, MPI_PROC_NULL, 0, W);
    MPI_Type_free(&big);
    MPI_Finalize();
    return bad;
}
