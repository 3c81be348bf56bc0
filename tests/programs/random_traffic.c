/* random_traffic SEED, for 3 ranks: batches of messages with random ends, sizes, types, modes and
 * ways of completing, on shuffled communicators. Every rank draws the same numbers, so rank 0 can
 * print each pair's sender, receiver, messages and bytes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
enum { RANKS = 3, BATCH = 30, ROOM = 6000 };
static unsigned seed;
static int me, out[2 * ROOM], in[BATCH][ROOM];
static long messages[RANKS][RANKS], bytes[RANKS][RANKS];

static int draw(int below) {
    return rand_r(&seed) % below;
}

static void complete(int how, int count, MPI_Request* requests) {
    int index = 0, done = 0, indices[2 * BATCH];
    while (how == 0 && index != MPI_UNDEFINED)
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    while (how == 1 && index != MPI_UNDEFINED)
        MPI_Waitsome(count, requests, &index, indices, MPI_STATUSES_IGNORE);
    while (how == 2 && !done)
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
}

static void batch(void) {
    const int shift = draw(RANKS); /* World rank r is rank r + shift of the communicator. */
    int count = 0;
    MPI_Comm comm;
    MPI_Request requests[2 * BATCH];
    MPI_Comm_split(MPI_COMM_WORLD, 0, (me + shift) % RANKS, &comm);
    for (int tag = 0; tag < BATCH; tag++) {
        const int from = draw(RANKS), to = draw(RANKS), mode = draw(3), wild = draw(2);
        const int ints = draw(2) ? draw(8) : draw(ROOM), target = (to + shift) % RANKS;
        MPI_Datatype strided;
        MPI_Type_vector(ints, 1, 2, MPI_INT, &strided);
        MPI_Type_commit(&strided);
        if (me == to)
            MPI_Irecv(in[tag], ROOM, MPI_INT, wild ? MPI_ANY_SOURCE : (from + shift) % RANKS, tag,
                      comm, &requests[count++]);
        if (me == from && mode == 0)
            MPI_Isend(out, 1, strided, target, tag, comm, &requests[count++]);
        if (me == from && mode == 1)
            MPI_Issend(out, ints, MPI_INT, target, tag, comm, &requests[count++]);
        if (me == from && mode == 2) {
            MPI_Send_init(out, ints, MPI_INT, target, tag, comm, &requests[count]);
            MPI_Start(&requests[count++]);
        }
        MPI_Type_free(&strided);
        messages[from][to]++;
        bytes[from][to] += ints * (long)sizeof(int);
    }
    complete(draw(4), count, requests);
    MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
    seed = (unsigned)strtol(argv[1], nullptr, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int i = 0; i < 12; i++)
        batch();
    for (int from = 0; me == 0 && from < RANKS; from++)
        for (int to = 0; to < RANKS; to++)
            printf("%d %d %ld %ld\n", from, to, messages[from][to], bytes[from][to]);
    MPI_Finalize();
    return 0;
}
