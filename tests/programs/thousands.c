/* thousands: 2000 threads, 2000 communicators, 5000 datatypes and 4096 sites, all at once.
 * thousands ROUNDS: makes and frees one of each in every round, and prints by how many bytes the
 * heap grew in the last three quarters. */
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define FOUR(call) call call call call
enum { threads = 2000, communicators = 2000, types = 5000 };

static pthread_barrier_t all_alive;
static char out[types], in[types];

static void* work(void* barrier) {
    int me;
    for (int i = 0; i < 10; i++)
        MPI_Comm_rank(MPI_COMM_WORLD, &me);
    if (barrier != nullptr)
        pthread_barrier_wait(barrier);
    return nullptr;
}

static void exchange(MPI_Comm comm, MPI_Datatype type) {
    MPI_Request request;
    MPI_Irecv(in, 1, type, 0, 0, comm, &request);
    MPI_Send(out, 1, type, 0, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static MPI_Datatype type_of(int size) {
    MPI_Datatype type;
    MPI_Type_contiguous(size, MPI_CHAR, &type);
    MPI_Type_commit(&type);
    return type;
}

static void at_once(void) {
    static pthread_t thread[threads];
    static MPI_Comm comm[communicators];
    static MPI_Datatype type[types];
    pthread_attr_t small;
    int size;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_barrier_init(&all_alive, nullptr, threads);
    for (int i = 0; i < threads; i++)
        if (pthread_create(&thread[i], &small, work, &all_alive) != 0)
            abort();
    for (int i = 0; i < threads; i++)
        pthread_join(thread[i], nullptr);
    for (int i = 0; i < communicators; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comm[i]);
    for (int i = 0; i < types; i++)
        type[i] = type_of(i + 1);
    for (int i = 0; i < 2 * types; i++)
        exchange(comm[i % communicators], type[i % types]);
    FOUR(FOUR(FOUR(FOUR(FOUR(FOUR(MPI_Comm_size(MPI_COMM_WORLD, &size);))))))
    for (int i = 0; i < types; i++)
        MPI_Type_free(&type[i]);
}

static long heap(void) {
    const struct mallinfo2 now = mallinfo2();
    return (long)(now.uordblks + now.hblkhd);
}

static void in_turn(long rounds) {
    long settled = 0;
    for (int i = 0; i < rounds; i++) {
        pthread_t thread;
        MPI_Comm comm;
        MPI_Datatype type = type_of(i % 100 + 1);
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_set_name(comm, "passing");
        exchange(comm, type);
        MPI_Comm_free(&comm);
        MPI_Type_free(&type);
        pthread_create(&thread, nullptr, work, nullptr);
        pthread_join(thread, nullptr);
        if (i == rounds / 4)
            settled = heap();
    }
    printf("%ld\n", heap() - settled);
}

int main(int argc, char** argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    if (argc > 1)
        in_turn(strtol(argv[1], nullptr, 10));
    else
        at_once();
    MPI_Finalize();
    return 0;
}
