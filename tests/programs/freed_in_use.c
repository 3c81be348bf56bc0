/* One thread frees the datatypes and the communicator that another is blocked on, as MPI allows.
EXPECT sent MPI_Ssend 400400
EXPECT received MPI_Recv 400400
*/
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>

static int data[100000];
static MPI_Datatype type;
static MPI_Comm comm;

static void* send_one(void* unused) {
    MPI_Ssend(data, 1, type, 1, 0, comm);
    return unused;
}

static void free_during_send(int me, int count) {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm doomed_comm = comm;
    if (me == 0) {
        pthread_t sender;
        MPI_Type_contiguous(count, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Datatype doomed_type = type;
        pthread_create(&sender, nullptr, send_one, nullptr);
        MPI_Barrier(MPI_COMM_WORLD); /* The send has begun. */
        MPI_Type_free(&doomed_type);
        MPI_Comm_free(&doomed_comm);
        MPI_Barrier(MPI_COMM_WORLD);
        pthread_join(sender, nullptr);
    } else {
        MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Recv(data, count, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&doomed_comm);
    }
}

int main(int argc, char** argv) {
    int me, level;
    mallopt(M_PERTURB, 165);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    free_during_send(me, 100);
    free_during_send(me, 100000);
    MPI_Finalize();
    return 0;
}
