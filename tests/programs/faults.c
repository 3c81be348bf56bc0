/* faults FAULT [mended]: a program with one planted fault, or its healthy twin. */
#include "leave_together.h"

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW = 4000 };

static int rank, size, mended;
static int numbers[2 * WINDOW];
static MPI_Request requests[2 * WINDOW];
static MPI_Status statuses[2 * WINDOW];

static void work(int milliseconds) {
    usleep(1000 * (useconds_t)milliseconds);
}

static void step(int milliseconds) {
    work(milliseconds);
    MPI_Allreduce(MPI_IN_PLACE, numbers, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* SITE step */
}

static void imbalance(void) {
    for (int i = 0; i < 8; i++)
        step(mended ? 50 : 25 + 75 * rank);
}

static void turns(void) {
    for (int i = 0; i < 6; i++)
        step(i % size == rank ? 100 : 0);
}

static void late(void) {
    work(mended ? 1500 : rank == size - 1 ? 600 : 100);
    if (rank == size - 1)
        for (int other = 0; other < rank; other++)
            MPI_Send(numbers, 1, MPI_INT, other, 0, MPI_COMM_WORLD); /* SITE late_send */
    else
        MPI_Recv(numbers, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, statuses); /* SITE late */
}

static void tiny(void) {
    const int messages = mended ? 1 : WINDOW, each = WINDOW / messages;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < messages; i++)
            MPI_Irecv(&numbers[i], each, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Barrier(MPI_COMM_WORLD);
        for (int i = WINDOW; i < WINDOW + messages; i++)
            MPI_Send(&numbers[i], each, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD); /* SITE tiny */
        MPI_Waitall(messages, requests, statuses);
    }
}

static void polling(void) {
    if (rank == 1) {
        work(400);
        MPI_Send(numbers, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Irecv(numbers, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, requests);
    for (int done = 0; !done;) {
        if (mended)
            work(5);
        MPI_Test(requests, &done, statuses); /* SITE polling */
    }
}

static void dozing(void) {
    MPI_Irecv(numbers, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, requests);
    for (int i = 0, done; i < 1200; i++) {
        MPI_Test(requests, &done, statuses); /* SITE dozing */
        usleep(300);
        if (i == 1100)
            MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    }
    MPI_Wait(requests, statuses);
}

static void fences(void) {
    int* memory;
    MPI_Win window;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    for (int i = 0; i < 4; i++) {
        work(i % size == rank ? 200 : 0);
        MPI_Win_fence(0, window); /* SITE fences */
    }
    MPI_Win_free(&window);
}

static void splits(void) {
    for (int i = 0; i < 4; i++) {
        MPI_Comm comm;
        work(i % size == rank ? 200 : 0);
        MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm); /* SITE splits */
        MPI_Comm_free(&comm);
    }
}

/* From rank 1 to rank 0, of 160 bytes or of 480. */
static void persistent(void) {
    const int count = mended ? 120 : 40;
    for (int i = 0; i < 1500; i++)
        if (rank == 1)
            MPI_Send_init(numbers, count, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Recv_init(numbers + i % 60 * (long)count, count, MPI_INT, 1, 0, MPI_COMM_WORLD,
                          &requests[i]);
    for (int batch = 0; batch < 1500; batch += 60) {
        for (int i = batch; i < batch + 60; i++)
            MPI_Start(&requests[i]);
        MPI_Waitall(60, &requests[batch], statuses);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    for (int i = 0; i < 1500; i++)
        MPI_Request_free(&requests[i]);
}

static void* ask_size(void* answer) {
    MPI_Comm_size(MPI_COMM_WORLD, answer);
    return nullptr;
}

static void helper(void) {
    pthread_t thread;
    pthread_create(&thread, nullptr, ask_size, &size);
    pthread_join(thread, nullptr);
}

static void* receive_one(void* number) {
    MPI_Recv(number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return nullptr;
}

/* Two threads of rank 0 wait for less than half of the run. */
static void threads(void) {
    if (rank == 0) {
        pthread_t thread;
        pthread_create(&thread, nullptr, receive_one, &numbers[0]);
        receive_one(&numbers[1]);
        pthread_join(thread, nullptr);
    } else {
        work(400);
        for (int i = 0; i < 2; i++)
            MPI_Send(numbers, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    work(500);
}

static void queue(void) {
    for (int tag = 0; rank == 1 && mended && tag < WINDOW; tag++)
        MPI_Irecv(&numbers[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int tag = 0; rank == 0 && tag < WINDOW; tag++)
        MPI_Send(numbers, 1, MPI_INT, 1, tag, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && mended)
        MPI_Waitall(WINDOW, requests, statuses);
    for (int tag = WINDOW - 1; rank == 1 && !mended && tag >= 0; tag--)
        MPI_Recv(numbers, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, statuses); /* SITE queue */
}

static void flush(void) {
    int* memory;
    MPI_Win window;
    MPI_Win_allocate(sizeof numbers, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    for (const double start = MPI_Wtime(); MPI_Wtime() - start < 0.4;)
        for (int i = 0; i < 200; i++) {
            MPI_Put(numbers, 1, MPI_INT, 1 - rank, i, 1, MPI_INT, window);
            if (!mended || i == 199)
                MPI_Win_flush(1 - rank, window); /* SITE flush */
        }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void exchange(void) {
    const int peer = 1 - rank;
    for (int i = 0; i < 10; i++)
        MPI_Sendrecv_replace(numbers, 99, MPI_INT, peer, 0, peer, 0, /* SITE exchange */
                             MPI_COMM_WORLD, statuses);
}

static void leak_receives(void) {
    for (int i = 0; i < 3; i++)
        MPI_Irecv(&numbers[i], 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]); /* SITE a */
    for (int i = 0; i < 3; i++)
        MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    MPI_Waitall(mended ? 3 : 1, requests, statuses);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Sends so small that the library gives them no request of their own. */
static void leak_sends(void) {
    for (int i = 0; i < 5; i++) {
        MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, requests); /* SITE b */
        MPI_Recv(numbers, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, statuses);
        if (mended)
            i % 2 ? MPI_Request_free(requests) : MPI_Wait(requests, statuses);
    }
}

/* Even work, of which rank 0 records only a part. */
static void paused(void) {
    MPI_Pcontrol(rank != 0);
    work(300);
    MPI_Pcontrol(1);
    step(100);
}

static int wait_in_callback(MPI_Comm comm, int key, void* value, void* state) {
    (void)comm, (void)key, (void)value, (void)state;
    step(rank == 0 ? 0 : 400);
    return MPI_SUCCESS;
}

static void callback(void) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, wait_in_callback, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    work(400);
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*run)(void);
    } faults[] = {{"helper", helper},
                  {"threads", threads},
                  {"dozing", dozing},
                  {"fences", fences},
                  {"splits", splits},
                  {"persistent", persistent},
                  {"imbalance", imbalance},
                  {"turns", turns},
                  {"late", late},
                  {"tiny", tiny},
                  {"polling", polling},
                  {"queue", queue},
                  {"flush", flush},
                  {"exchange", exchange},
                  {"leak_receives", leak_receives},
                  {"leak_sends", leak_sends},
                  {"paused", paused},
                  {"callback", callback}};
    int provided;
    if (strstr(argv[1], "helper") != nullptr || strstr(argv[1], "threads") != nullptr)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    mended = argc > 2;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strstr(argv[1], faults[i].name) != nullptr)
            faults[i].run();
    leave_together(rank);
    MPI_Finalize();
    return 0;
}
