#include "patterns.h"

#include <mpi.h>
#include <string.h>

enum { BURST = 64, CROWD = 4096, SITES = 384, OBJECTS = 1000 };

int rank;
static double out[CROWD], in[CROWD];
static MPI_Win window;
static MPI_Request kept[2];
static MPI_Datatype types[OBJECTS];
static MPI_Comm communicators[OBJECTS];
static MPI_File file;
static int ones[BURST], offsets[BURST];
/* A variable, as GCC takes MPICH's constant for an array that is too short. */
static MPI_Status* volatile no_statuses = MPI_STATUSES_IGNORE;

#define WORLD MPI_COMM_WORLD
#define CALL(name, ...) (tapped ? MPI_##name(__VA_ARGS__) : PMPI_##name(__VA_ARGS__))
#define INLINE static inline __attribute__((always_inline))

/* The body is compiled twice, so that neither copy tests `tapped`. */
#define PATTERN(name)                                                                              \
    INLINE void name##_once(int tapped);                                                           \
    static void name##_bare(long loops) {                                                          \
        while (loops-- > 0)                                                                        \
            name##_once(0);                                                                        \
    }                                                                                              \
    static void name##_tapped(long loops) {                                                        \
        while (loops-- > 0)                                                                        \
            name##_once(1);                                                                        \
    }                                                                                              \
    INLINE void name##_once(int tapped)

/* Three calls. */
INLINE void send_to_self(int tapped, int count, MPI_Datatype type, int tag, MPI_Comm comm) {
    MPI_Request requests[2];
    CALL(Irecv, in, count, type, rank, tag, comm, &requests[0]);
    CALL(Isend, out, count, type, rank, tag, comm, &requests[1]);
    CALL(Waitall, 2, requests, no_statuses);
}

PATTERN(null) {
    CALL(Send, out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
}

PATTERN(self) {
    send_to_self(tapped, 1, MPI_DOUBLE, 0, WORLD);
}

PATTERN(pingpong) {
    if (rank == 0)
        CALL(Send, out, 1, MPI_DOUBLE, 1, 0, WORLD);
    CALL(Recv, in, 1, MPI_DOUBLE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        CALL(Send, out, 1, MPI_DOUBLE, 0, 0, WORLD);
}

PATTERN(rate) {
    MPI_Request requests[BURST];
    for (int i = 0; i < BURST; i++)
        if (rank == 0)
            CALL(Isend, &out[i], 1, MPI_DOUBLE, 1, 0, WORLD, &requests[i]);
        else
            CALL(Irecv, &in[i], 1, MPI_DOUBLE, 0, 0, WORLD, &requests[i]);
    CALL(Waitall, BURST, requests, no_statuses);
    if (rank == 0)
        CALL(Recv, in, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
    else
        CALL(Send, out, 0, MPI_BYTE, 0, 1, WORLD);
}

PATTERN(put) {
    if (rank != 0)
        return;
    for (int i = 0; i < BURST; i++)
        CALL(Put, &out[i], 1, MPI_DOUBLE, 1, i, 1, MPI_DOUBLE, window);
    CALL(Win_flush, 1, window);
}

PATTERN(allreduce) {
    CALL(Allreduce, out, in, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

PATTERN(iprobe) {
    int found;
    CALL(Iprobe, MPI_ANY_SOURCE, 7, WORLD, &found, MPI_STATUS_IGNORE);
}

PATTERN(test) {
    int done;
    CALL(Test, kept, &done, MPI_STATUS_IGNORE);
}

/* Thousands of requests outstanding. */
PATTERN(crowd) {
    static MPI_Request requests[2 * CROWD];
    for (int i = 0; i < CROWD; i++)
        CALL(Irecv, &in[i], 1, MPI_DOUBLE, rank, 0, WORLD, &requests[i]);
    for (int i = 0; i < CROWD; i++)
        CALL(Isend, &out[i], 1, MPI_DOUBLE, rank, 0, WORLD, &requests[CROWD + i]);
    CALL(Waitall, 2 * CROWD, requests, no_statuses);
}

/* Hundreds of call sites. */
PATTERN(sites) {
#pragma GCC unroll 128
    for (int i = 0; i < SITES / 3; i++) {
        MPI_Request request;
        CALL(Irecv, in, 1, MPI_DOUBLE, rank, 0, WORLD, &request);
        CALL(Send, out, 1, MPI_DOUBLE, rank, 0, WORLD);
        CALL(Wait, &request, MPI_STATUS_IGNORE);
    }
}

/* No message is like the one before. */
PATTERN(varied) {
    for (int i = 0; i < BURST; i++)
        send_to_self(tapped, 1 + i % 7, MPI_DOUBLE, i, WORLD);
}

PATTERN(large) {
    send_to_self(tapped, CROWD, MPI_DOUBLE, 0, WORLD);
}

PATTERN(sendrecv) {
    CALL(Sendrecv, out, 1, MPI_DOUBLE, rank, 0, in, 1, MPI_DOUBLE, rank, 0, WORLD,
         MPI_STATUS_IGNORE);
}

PATTERN(persistent) {
    CALL(Start, &kept[0]);
    CALL(Start, &kept[1]);
    CALL(Waitall, 2, kept, no_statuses);
}

PATTERN(waitany) {
    MPI_Request requests[BURST];
    for (int i = 0; i < BURST; i++)
        CALL(Irecv, &in[i], 1, MPI_DOUBLE, rank, 0, WORLD, &requests[i]);
    for (int i = 0, index; i < BURST; i++) {
        CALL(Send, out, 1, MPI_DOUBLE, rank, 0, WORLD);
        CALL(Waitany, BURST, requests, &index, MPI_STATUS_IGNORE);
    }
}

PATTERN(mprobe) {
    MPI_Request request;
    MPI_Message message;
    CALL(Isend, out, 1, MPI_DOUBLE, rank, 0, WORLD, &request);
    CALL(Mprobe, MPI_ANY_SOURCE, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CALL(Mrecv, in, 1, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
}

PATTERN(alltoallv) {
    CALL(Alltoallv, out, ones, offsets, MPI_DOUBLE, in, ones, offsets, MPI_DOUBLE, WORLD);
}

PATTERN(neighbors) {
    CALL(Neighbor_alltoallv, out, ones, offsets, MPI_DOUBLE, in, ones, offsets, MPI_DOUBLE,
         communicators[0]);
}

PATTERN(iallreduce) {
    MPI_Request request;
    CALL(Iallreduce, out, in, 1, MPI_DOUBLE, MPI_SUM, WORLD, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
}

PATTERN(types) {
    for (int i = 0; i < OBJECTS; i++)
        send_to_self(tapped, 1, types[i], 0, WORLD);
}

PATTERN(newtype) {
    MPI_Datatype type;
    CALL(Type_vector, 2, 1, 2, MPI_DOUBLE, &type);
    CALL(Type_commit, &type);
    send_to_self(tapped, 1, type, 0, WORLD);
    CALL(Type_free, &type);
}

PATTERN(comms) {
    for (int i = 0; i < OBJECTS; i++)
        send_to_self(tapped, 1, MPI_DOUBLE, 0, communicators[i]);
}

PATTERN(newcomm) {
    MPI_Comm comm;
    CALL(Comm_dup, WORLD, &comm);
    CALL(Comm_free, &comm);
}

PATTERN(atomic) {
    CALL(Win_lock, MPI_LOCK_SHARED, rank, 0, window);
    CALL(Fetch_and_op, out, in, MPI_DOUBLE, rank, 0, MPI_SUM, window);
    CALL(Win_unlock, rank, window);
}

PATTERN(read) {
    CALL(File_read_at, file, 0, in, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

/* Each thread has its own tag, and all send nothing, as they share the buffers. */
PATTERN(threads) {
    static _Atomic int tags;
    static _Thread_local int tag;
    if (tag == 0)
        tag = ++tags;
    send_to_self(tapped, 0, MPI_DOUBLE, tag, WORLD);
}

static void open_window(void) {
    double* exposed;
    MPI_Win_allocate(sizeof(double[BURST]), sizeof(double), MPI_INFO_NULL, WORLD, &exposed,
                     &window);
}

static void close_window(void) {
    MPI_Win_free(&window);
}

static void open_epoch(void) {
    open_window();
    MPI_Win_lock_all(0, window);
}

static void close_epoch(void) {
    MPI_Win_unlock_all(window);
    close_window();
}

static void open_unmatched(void) {
    MPI_Irecv(in, 1, MPI_DOUBLE, rank, 9, WORLD, kept);
}

static void close_unmatched(void) {
    MPI_Send(out, 1, MPI_DOUBLE, rank, 9, WORLD);
    MPI_Wait(kept, MPI_STATUS_IGNORE);
}

static void open_persistent(void) {
    MPI_Recv_init(in, 1, MPI_DOUBLE, rank, 0, WORLD, &kept[0]);
    MPI_Send_init(out, 1, MPI_DOUBLE, rank, 0, WORLD, &kept[1]);
}

static void close_persistent(void) {
    MPI_Request_free(&kept[0]);
    MPI_Request_free(&kept[1]);
}

static void open_vectors(void) {
    for (int i = 0; i < BURST; i++) {
        ones[i] = 1;
        offsets[i] = i;
    }
}

/* The 26 neighbours of a cell in three dimensions, all of them this rank. */
static void open_graph(void) {
    int selves[26];
    for (int i = 0; i < 26; i++)
        selves[i] = rank;
    open_vectors();
    MPI_Dist_graph_create_adjacent(WORLD, 26, selves, ones, 26, selves, ones, MPI_INFO_NULL, 0,
                                   communicators);
}

static void close_graph(void) {
    MPI_Comm_free(communicators);
}

static void open_types(void) {
    for (int i = 0; i < OBJECTS; i++) {
        MPI_Type_contiguous(2, MPI_DOUBLE, &types[i]);
        MPI_Type_commit(&types[i]);
    }
}

static void close_types(void) {
    for (int i = 0; i < OBJECTS; i++)
        MPI_Type_free(&types[i]);
}

static void open_comms(void) {
    for (int i = 0; i < OBJECTS; i++)
        MPI_Comm_dup(WORLD, &communicators[i]);
}

static void close_comms(void) {
    for (int i = 0; i < OBJECTS; i++)
        MPI_Comm_free(&communicators[i]);
}

static void open_file(void) {
    MPI_File_open(WORLD, "callcost.data",
                  MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 0, out, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
}

static void close_file(void) {
    MPI_File_close(&file);
}

#define LOOP(pattern, count) .bare = pattern##_bare, .tapped = pattern##_tapped, .calls = (count)
#define ROW(pattern, count) .name = #pattern, LOOP(pattern, count)
#define WITH(what) .open = open_##what, .close = close_##what

static const struct pattern patterns[] = {
    {ROW(null, 1)},
    {ROW(self, 3)},
    {ROW(pingpong, 2)},
    {ROW(rate, BURST + 2)},
    {ROW(put, BURST + 1), WITH(epoch)},
    {ROW(allreduce, 1)},
    {ROW(iprobe, 1)},
    {ROW(test, 1), WITH(unmatched)},
    {ROW(crowd, 2L * CROWD + 1)},
    {ROW(sites, SITES)},
    {ROW(varied, 3L * BURST)},
    {ROW(large, 3)},
    {ROW(sendrecv, 1)},
    {ROW(persistent, 3), WITH(persistent)},
    {ROW(waitany, 3L * BURST)},
    {ROW(mprobe, 4)},
    {ROW(alltoallv, 1), .open = open_vectors},
    {ROW(neighbors, 1), WITH(graph)},
    {ROW(iallreduce, 2)},
    {ROW(types, 3L * OBJECTS), WITH(types)},
    {ROW(newtype, 6)},
    {ROW(comms, 3L * OBJECTS), WITH(comms)},
    {ROW(newcomm, 2)},
    {ROW(atomic, 3), WITH(window)},
    {ROW(read, 1), WITH(file)},
    {.name = "multiple", LOOP(self, 3), .threads = 1},
    {ROW(threads, 3), .threads = 2},
};

const struct pattern* find_pattern(const char* name) {
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (strcmp(name, patterns[i].name) == 0)
            return &patterns[i];
    return nullptr;
}
