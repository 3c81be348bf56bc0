/* Rank 0 sends to rank 1. Tags 1 and 2 are in order. Tags 3 and 4 may overtake, by a hint at
 * creation and by one set later. With tag 5, two threads are in MPI_Recv at once. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#define W MPI_COMM_WORLD
static int me;

static void pass(MPI_Comm comm, int tag) {
    if (me == 0)
        MPI_Send(&tag, 1, MPI_INT, 1, tag, comm);
    else
        MPI_Recv(&tag, 1, MPI_INT, 0, tag, comm, MPI_STATUS_IGNORE);
}

static void* race(void* unused) {
    usleep(me == 0 ? 300000 : 0);
    pass(W, 5);
    return unused;
}

int main(int argc, char** argv) {
    int provided;
    MPI_Info info;
    MPI_Comm from_the_start, later;
    pthread_t other;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(W, &me);
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_allow_overtaking", "true");
    MPI_Comm_dup_with_info(W, info, &from_the_start);
    MPI_Comm_dup(W, &later);
    pass(later, 1);
    MPI_Barrier(W);
    MPI_Comm_set_info(later, info);
    pass(from_the_start, 3);
    pass(later, 4);
    pthread_create(&other, nullptr, race, nullptr);
    race(nullptr);
    pthread_join(other, nullptr);
    pass(W, 2);
    MPI_Finalize();
    return 0;
}
