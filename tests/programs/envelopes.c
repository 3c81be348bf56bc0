/* For 3 ranks, with a seed. Each round, two ranks send to the third, which receives in every way
 * there is. No two messages have one size, and the receiver prints each size with the line that
 * posted its receive. At the end, one send of 7 bytes is never received. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define W MPI_COMM_WORLD
enum { ROUNDS = 40, EACH = 6, ROOM = 4096 };
static char out[ROOM], in[2 * EACH][ROOM];
static int me, next_size = 10;
static FILE* truth;

static void tell(const MPI_Status* status, int line) {
    int size;
    MPI_Get_count(status, MPI_CHAR, &size);
    (void)fprintf(truth, "%d envelopes.c:%d\n", size, line);
}

static void send(MPI_Comm comm, int to, int tag, int size, int how, MPI_Request* request) {
    *request = MPI_REQUEST_NULL;
    if (how == 0) {
        MPI_Send(out, size, MPI_CHAR, to, tag, comm);
    } else if (how == 1) {
        MPI_Isend(out, size, MPI_CHAR, to, tag, comm, request);
    } else if (how == 2) {
        MPI_Issend(out, size, MPI_CHAR, to, tag, comm, request);
    } else {
        MPI_Send_init(out, size, MPI_CHAR, to, tag, comm, request);
        MPI_Start(request);
    }
}

/* Returns the line that posted it, or 0 if it is over. */
static int receive(MPI_Comm comm, int from, int tag, int how, char* into, MPI_Request* request) {
    MPI_Status status;
    MPI_Message message;
    *request = MPI_REQUEST_NULL;
    switch (how) {
    case 0:
        return MPI_Recv(into, ROOM, MPI_CHAR, from, tag, comm, &status), tell(&status, __LINE__), 0;
    case 1:
        return MPI_Irecv(into, ROOM, MPI_CHAR, from, tag, comm, request), __LINE__;
    case 2:
        MPI_Recv_init(into, ROOM, MPI_CHAR, from, tag, comm, request);
        return MPI_Start(request), __LINE__;
    case 3:
        MPI_Mprobe(from, tag, comm, &message, &status), tell(&status, __LINE__);
        return MPI_Mrecv(into, ROOM, MPI_CHAR, &message, &status), 0;
    default: {
        const int line = (MPI_Mprobe(from, tag, comm, &message, &status), __LINE__);
        return MPI_Imrecv(into, ROOM, MPI_CHAR, &message, request), line;
    }
    }
}

/* Specific receives come first, so that no wildcard takes a message that one of them needs. */
static void round_on(MPI_Comm comm, int receiver, const int* ranks_in_comm) {
    MPI_Request requests[2 * EACH];
    int lines[2 * EACH] = {0}, senders[2 * EACH], tags[2 * EACH], count = 0;
    const int specific = rand() % (2 * EACH), any_source = rand() % 2;
    if (me == receiver) { /* It would have matched, had it not been cancelled. */
        MPI_Irecv(in[0], ROOM, MPI_CHAR,
                  any_source ? MPI_ANY_SOURCE : ranks_in_comm[(receiver + 1) % 3], 0, comm,
                  requests);
        MPI_Cancel(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    PMPI_Barrier(W);
    for (int i = 0; i < 2 * EACH; i++) {
        const int size = next_size++, how = rand() % 4;
        senders[i] = (receiver + 1 + i % 2) % 3;
        tags[i] = rand() % 2;
        if (me == senders[i])
            send(comm, ranks_in_comm[receiver], tags[i], size, how, &requests[count++]);
    }
    for (int i = 0; i < 2 * EACH; i++) {
        const int how = rand() % 5,
                  from = i >= specific && any_source ? MPI_ANY_SOURCE : ranks_in_comm[senders[i]];
        if (me == receiver) {
            lines[count] = receive(comm, from, i >= specific ? MPI_ANY_TAG : tags[i], how, in[i],
                                   &requests[count]);
            count++;
        }
    }
    while (count-- > 0) { /* In the reverse of their order. */
        MPI_Status status;
        MPI_Wait(&requests[count], &status);
        if (lines[count] != 0)
            tell(&status, lines[count]);
        if (requests[count] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[count]);
    }
}

int main(int argc, char** argv) {
    MPI_Comm copy, reversed, side, inter;
    char name[32];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    srand((unsigned)strtol(argv[1], nullptr, 10));
    (void)snprintf(name, sizeof name, "truth-%d", me);
    truth = fopen(name, "w");
    MPI_Comm_dup(W, &copy);
    MPI_Comm_split(W, 0, -me, &reversed);
    MPI_Comm_split(W, me == 0, me, &side);
    MPI_Intercomm_create(side, 0, W, me == 0 ? 1 : 0, 7, &inter);
    for (int round = 0; round < ROUNDS; round++) {
        const int which = rand() % 4, receiver = rand() % 3;
        if (which == 3)
            round_on(inter, 0, (int[]){0, 0, 1});
        else
            round_on((MPI_Comm[]){W, copy, reversed}[which], receiver,
                     which == 2 ? (int[]){2, 1, 0} : (int[]){0, 1, 2});
    }
    PMPI_Barrier(W);
    if (me == 2)
        MPI_Send(out, 7, MPI_CHAR, 0, 9, W); /* SITE lost */
    PMPI_Barrier(W);
    MPI_Finalize();
    return fclose(truth);
}
