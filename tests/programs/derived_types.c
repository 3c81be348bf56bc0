/* A freed datatype's handle comes back with another size, also when the profiling interface
 * hides the free. A type is freed while a receive still uses it. A count of zero moves nothing.
EXPECT calls MPI_Send 43
EXPECT sent MPI_Send 1692
EXPECT received MPI_Recv 1680
EXPECT received MPI_Irecv 12
EXPECT calls MPI_Type_free 41
*/
#include <mpi.h>
#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, data[400] = {0};
    MPI_Datatype type;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (int round = 0; round < 2; round++)
        for (int n = 1; n <= 20; n++) { /* 4 * (1 + ... + 20) = 840 bytes a round */
            MPI_Type_vector(n, 1, 3, MPI_INT, &type);
            MPI_Type_commit(&type);
            if (me == 0)
                MPI_Send(data, 1, type, 1, 0, W);
            else
                MPI_Recv(data, 2, type, 0, 0, W, MPI_STATUS_IGNORE);
            if (round == 0)
                MPI_Type_free(&type);
            else
                PMPI_Type_free(&type);
        }
    if (me == 0) {
        MPI_Send(data, 3, MPI_INT, 1, 1, W);
        MPI_Send(data, 0, MPI_INT, 1, 2, W);
        MPI_Send(data, 9, MPI_INT, MPI_PROC_NULL, 2, W);
    } else {
        MPI_Type_contiguous(100, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Irecv(data, 1, type, 0, 1, W, &request);
        MPI_Type_free(&type);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Recv(data, 1, MPI_INT, 0, 2, W, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}
