/* What arrived is charged to the call that posted it, whichever call or thread completes it, and
 * once only. Buffers are larger than the messages.
EXPECT received MPI_Irecv 360
EXPECT received MPI_Start 32
EXPECT received MPI_Mrecv 8
EXPECT received MPI_Imrecv 12
EXPECT received MPI_Sendrecv_replace 40
EXPECT received MPI_Wait 0
EXPECT received MPI_Waitany 0
*/
#include <mpi.h>
#include <pthread.h>
#define W MPI_COMM_WORLD
static int out[16], in[64], peer;

static void post(int count, MPI_Request* request) {
    MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, count, W, request);
    MPI_Send(out, count, MPI_INT, peer, count, W);
}

static void* finish(void* request) {
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return nullptr;
}

int main(int argc, char** argv) {
    int me, level, done, index, count;
    MPI_Request r[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    MPI_Message message;
    pthread_t thread;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(W, &me);
    peer = 1 - me;

    post(1, &r[1]); /* 4 * (1 + ... + 9) = 180 bytes for each rank */
    MPI_Wait(&r[1], MPI_STATUS_IGNORE);
    post(2, &r[1]);
    MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
    post(3, &r[1]);
    MPI_Waitsome(2, r, &count, &index, statuses);
    for (post(4, &r[1]), done = 0; !done;)
        MPI_Test(&r[1], &done, MPI_STATUS_IGNORE);
    for (post(5, &r[1]), done = 0; !done;)
        MPI_Testany(2, r, &index, &done, MPI_STATUS_IGNORE);
    for (post(6, &r[1]), done = 0; !done;)
        MPI_Testall(2, r, &done, MPI_STATUSES_IGNORE);
    for (post(7, &r[1]), count = 0; count == 0;)
        MPI_Testsome(2, r, &count, &index, MPI_STATUSES_IGNORE);
    for (post(8, &r[1]), done = 0; !done;)
        MPI_Request_get_status(r[1], &done, MPI_STATUS_IGNORE);
    MPI_Wait(&r[1], MPI_STATUS_IGNORE);
    post(9, &r[1]);
    pthread_create(&thread, nullptr, finish, &r[1]);
    pthread_join(thread, nullptr);

    MPI_Recv_init(in, 64, MPI_INT, peer, 20, W, &r[0]);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&r[0]);
        MPI_Send(out, 2, MPI_INT, peer, 20, W);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&r[0]);

    if (me == 0) {
        MPI_Send(out, 2, MPI_INT, 1, 30, W);
        MPI_Send(out, 3, MPI_INT, 1, 31, W);
    } else {
        MPI_Mprobe(0, 30, W, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 64, MPI_INT, &message, MPI_STATUS_IGNORE);
        for (done = 0; !done;)
            MPI_Improbe(0, 31, W, &done, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(in, 64, MPI_INT, &message, &r[0]);
        MPI_Wait(&r[0], MPI_STATUS_IGNORE);
    }
    MPI_Sendrecv_replace(in, 5, MPI_INT, peer, 40, peer, 40, W, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
