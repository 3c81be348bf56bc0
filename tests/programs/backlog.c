/* backlog N [threads]: rank 0 sends N messages on a communicator of its own before rank 1 asks
 * for any. Then rank 0 posts 7 receives, 2 of them wildcards, twice over; some are cancelled,
 * persistent or freed, so that a miscount in the first round would show in the second. */
#include "leave_together.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>
#define W MPI_COMM_WORLD

static void post_seven(int me) {
    static int in[7];
    MPI_Request requests[7];
    if (me == 0) {
        for (int i = 0; i < 4; i++)
            MPI_Irecv(&in[i], 1, MPI_INT, i < 2 ? MPI_ANY_SOURCE : 1, i, W, &requests[i]);
        MPI_Recv_init(&in[4], 1, MPI_INT, 1, 4, W, &requests[4]);
        MPI_Start(&requests[4]);
        MPI_Irecv(&in[5], 1, MPI_INT, 1, 5, W, &requests[5]);
        MPI_Irecv(&in[6], 1, MPI_INT, 1, 6, W, &requests[6]); /* SITE posted */
        MPI_Cancel(&requests[6]);
        MPI_Request_free(&requests[5]);
    }
    MPI_Barrier(W);
    for (int i = 0; me == 1 && i < 6; i++)
        MPI_Send(&me, 1, MPI_INT, 0, i, W);
    if (me == 0) {
        MPI_Waitall(7, requests, MPI_STATUSES_IGNORE);
        MPI_Request_free(&requests[4]);
    }
    MPI_Barrier(W);
}

int main(int argc, char** argv) {
    const long count = strtol(argv[1], nullptr, 10);
    int me, level, value = 0;
    MPI_Comm own, gone;
    MPI_Request request;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(W, &me);
    MPI_Comm_dup(W, &gone);
    PMPI_Comm_free(&gone);
    MPI_Comm_idup(W, &own, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(own, "backlog");

    for (long i = 0; me == 0 && i < count; i++)
        MPI_Send(&value, 1, MPI_INT, 1, 0, own);
    MPI_Barrier(own);
    usleep(me * 50000);
    for (long i = 0; me == 1 && i < count; i++)
        MPI_Recv(&value, 1, MPI_INT, 0, 0, own, MPI_STATUS_IGNORE); /* SITE unexpected */
    /* Rank 0 sends nothing more, not even for a barrier, until the backlog is gone. */
    if (me == 1)
        MPI_Send(&value, 1, MPI_INT, 0, 0, own);
    else
        MPI_Recv(&value, 1, MPI_INT, 1, 0, own, MPI_STATUS_IGNORE);
    MPI_Comm_free(&own);
    post_seven(me);
    post_seven(me);
    MPI_Query_thread(&value);
    leave_together(me);
    MPI_Finalize();
    return value != level;
}
