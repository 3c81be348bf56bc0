/* lopsided MILLISECONDS: on three ranks, rank 0 sends 7 small messages to rank 1, which sends 3
 * larger ones to rank 2. Rank 2 then keeps the others waiting in a barrier. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

#define W MPI_COMM_WORLD
static char data[2048];

int main(int argc, char** argv) {
    int me;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    MPI_Request requests[7];
    MPI_Status statuses[7];
    for (int i = 0; i < 7 && me == 1; i++)
        MPI_Irecv(&data[100 * (size_t)i], 100, MPI_CHAR, 0, 0, W, &requests[i]);
    for (int i = 0; i < 7 && me == 0; i++)
        MPI_Send(data, 100, MPI_CHAR, 1, 0, W); /* SITE small */
    if (me == 1)
        MPI_Waitall(7, requests, statuses);
    for (int i = 0; i < 3 && me == 1; i++)
        MPI_Send(data, 2048, MPI_CHAR, 2, 0, W);
    for (int i = 0; i < 3 && me == 2; i++)
        MPI_Recv(data, 2048, MPI_CHAR, 1, 0, W, statuses);
    if (me == 2)
        usleep(1000 * (useconds_t)strtol(argv[1], nullptr, 10));
    MPI_Barrier(W); /* SITE barrier */
    MPI_Finalize();
    return 0;
}
