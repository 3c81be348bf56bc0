/* stuck HOW: ways to wait. Some never end, and some only take their time. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#define W MPI_COMM_WORLD
#define NONE MPI_STATUS_IGNORE
static int me, size, data[1 << 20];

static void receive_receive(void) {
    MPI_Recv(data, 1, MPI_INT, (me + 1) % size, 5, W, NONE); /* SITE receive */
}

static void send_send(void) {
    MPI_Send(data, 1 << 20, MPI_INT, 1 - me, 0, W); /* SITE send */
    data[0]++; /* Not a tail call, which would have its caller's line. */
}

static void wrong_tag(void) {
    MPI_Comm pair;
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Comm_split(W, 0, -me, &pair);
    MPI_Comm_set_name(pair, "pair");
    MPI_Irecv(&data[0], 1, MPI_INT, me, 1, pair, &requests[1]); /* SITE irecv */
    MPI_Isend(&data[1], 1, MPI_INT, me, 2, pair, &requests[2]);
    MPI_Comm_free(&pair);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE); /* SITE waitall */
}

static void mismatch(void) {
    if (me == 0)
        MPI_Barrier(W); /* SITE barrier */
    else
        MPI_Bcast(data, 1, MPI_INT, 0, W); /* SITE bcast */
}

static void absent(void) {
    if (me != 1)
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, W); /* SITE allreduce */
    else
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, W, NONE);
}

static void forgotten(void) {
    if (me == 0)
        receive_receive();
}

/* Rank 0's receive from rank 1 is complete, though nothing says so, and rank 1 waits for rank 0.
 * It looks like a cycle, but both only wait for rank 2. */
static void slow(void) {
    MPI_Request requests[2];
    if (me == 0) {
        MPI_Irecv(&data[0], 1, MPI_INT, 1, 0, W, &requests[0]);
        MPI_Irecv(&data[1], 1, MPI_INT, 2, 0, W, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (me == 1) {
        MPI_Send(data, 1, MPI_INT, 0, 0, W);
        MPI_Recv(data, 1, MPI_INT, 0, 0, W, NONE);
    } else {
        pause();
    }
}

/* Rank 1's receive is complete and its send is matched, but rank 2 is computing. */
static void overlap(void) {
    MPI_Request requests[2];
    if (me == 0) {
        MPI_Send(data, 1, MPI_INT, 1, 0, W);
        MPI_Barrier(W);
    } else if (me == 1) {
        MPI_Irecv(&size, 1, MPI_INT, 0, 0, W, &requests[0]);
        usleep(300000); /* Or rank 2 might take the message as it posts. */
        MPI_Isend(data, 1 << 20, MPI_INT, 2, 0, W, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Irecv(data, 1 << 20, MPI_INT, 1, 0, W, &requests[0]);
        pause();
    }
}

/* Each posted receive is used up by the first send, which nothing on record shows. */
static void one_too_many(void) {
    static int in[1 << 20];
    MPI_Request request;
    MPI_Irecv(in, 1 << 20, MPI_INT, 1 - me, 0, W, &request);
    send_send();
    send_send();
}

static void gone_past(void) {
    if (me == 0) {
        MPI_Bcast(data, 1, MPI_INT, 0, W);
        MPI_Barrier(W);
    } else {
        MPI_Reduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, 1, W);
    }
}

static void flooded(void) {
    usleep(200000 * (1 - me));
    for (int i = 0; me == 0 && i < 50; i++)
        MPI_Send(data, 1, MPI_INT, 1, 9, W);
    receive_receive();
}

static void unanswered(void) {
    MPI_Request request;
    if (me == 0) {
        MPI_Irecv(&data[0], 1, MPI_INT, 1, 0, W, &request);
        MPI_Sendrecv_replace(&data[1], 1, MPI_INT, MPI_PROC_NULL, 0, MPI_ANY_SOURCE, 1, W, NONE);
    } else if (me == 1) {
        MPI_Probe(0, 0, W, NONE);
    } else {
        MPI_Sendrecv(data, 1 << 20, MPI_INT, 0, 2, nullptr, 0, MPI_INT, MPI_PROC_NULL, 0, W, NONE);
    }
}

static void slow_sum(void* in, void* out, int* count, MPI_Datatype* type) {
    (void)in, (void)out, (void)count, (void)type;
    pause();
}

static void long_collective(void) {
    MPI_Op op;
    MPI_Op_create(slow_sum, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, op, W);
}

static void polling(void) {
    int done = 0;
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, 1 - me, 3, W, &request);
    while (!done)
        MPI_Test(&request, &done, NONE);
}

static void* send_later(void* seconds) {
    sleep(*(unsigned*)seconds);
    MPI_Send(&me, 1, MPI_INT, 1 - me, 5, W);
    return nullptr;
}

/* Both main threads receive, and a thread that has not yet called MPI will send. */
static void help_after(unsigned seconds) {
    pthread_t helper;
    pthread_create(&helper, nullptr, send_later, &seconds);
    receive_receive();
    pthread_join(helper, nullptr);
}

int main(int argc, char** argv) {
    const char* how = argv[1];
    int level;
    const int threads = strstr(how, "help") != nullptr || argc > 2;
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(W, &me);
    MPI_Comm_size(W, &size);
    MPI_Barrier(W);
#define WAY(name) (strcmp(how, #name) == 0 ? name() : (void)0)
    WAY(receive_receive), WAY(send_send), WAY(wrong_tag), WAY(mismatch), WAY(absent),
        WAY(forgotten);
    WAY(overlap), WAY(one_too_many), WAY(gone_past), WAY(flooded);
    WAY(slow), WAY(long_collective), WAY(polling), WAY(unanswered);
    if (strstr(how, "help") != nullptr)
        help_after(strcmp(how, "helped") == 0 ? 1 : 100);
    MPI_Finalize();
    return 0;
}
