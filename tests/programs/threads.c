/* Three threads per rank communicate at once, so a request handle one thread has just
 * completed may be given to another. The threads are gone before MPI is finalized.
EXPECT calls MPI_Init_thread 2
EXPECT calls MPI_Isend 2400
EXPECT sent MPI_Isend 19200
EXPECT calls MPI_Irecv 2400
EXPECT calls MPI_Comm_size 120000
*/
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
static int me, wrong[3];
static void* work(void* arg) {
    int t = (int)((int*)arg - wrong), size;
    for (int i = 0; i < 20000; i++)
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    wrong[t] |= size != 2;
    for (int round = 0; round < 20; round++) {
        int out[20][3], in[20][3], done = 0;
        MPI_Request req[40];
        for (int i = 0; i < 20; i++) { /* thread t sends t + 1 integers */
            out[i][0] = out[i][1] = out[i][2] = 1000 * round + 10 * i + me;
            MPI_Irecv(in[i], 3, MPI_INT, 1 - me, t, MPI_COMM_WORLD, &req[2L * i]);
            MPI_Isend(out[i], t + 1, MPI_INT, 1 - me, t, MPI_COMM_WORLD, &req[2 * i + 1]);
        }
        while (!done) {
            MPI_Testall(40, req, &done, MPI_STATUSES_IGNORE);
            sched_yield();
        }
        for (int i = 0; i < 20; i++)
            wrong[t] |= in[i][t] != 1000 * round + 10 * i + 1 - me;
    }
    return nullptr;
}
int main(int argc, char** argv) {
    int level;
    pthread_t th[3];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int t = 0; t < 3; t++)
        if (pthread_create(&th[t], nullptr, work, &wrong[t]))
            MPI_Abort(MPI_COMM_WORLD, 3);
    for (int t = 0; t < 3; t++)
        pthread_join(th[t], nullptr);
    MPI_Finalize();
    return wrong[0] | wrong[1] | wrong[2];
}
