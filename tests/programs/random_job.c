/* random_job SEED THREADS [in-turn], for up to 8 of each: collectives, exchanges, one-sided epochs,
 * probes and, with one thread, floods on random communicators. Each rank writes what it did to
 * truth-RANK, as lines of "TABLE COLUMN|RANK|KEY...<tab>AMOUNT" whose amounts add up. PMPI_ calls
 * are the scaffolding. */
#include <mpi.h>
#include <mpitap/probe.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(random, counted, "things", "A counter");
MPITAP_DECLARE_LEVEL(random, level, "things", "A level");
MPITAP_DECLARE_REGION(random, region, "A region");
MPITAP_DECLARE_EVENT(random, event, "", "An event", "depth %d");

enum { MOST = 8, STEPS = 12, ROOM = 4096, DEEPEST = 300, SLOT = 256 };
static int me, world_size, threads;
static bool in_turn;
static _Atomic int turn;
static FILE* truth;
static long out[ROOM * MOST];

static struct Thread {
    pthread_t id;
    int number;
    unsigned seed; /* The same on every rank. */
    MPI_Comm world;
    long in[ROOM * MOST];
} all_threads[MOST];
static thread_local long* in;
static thread_local unsigned seed;
static thread_local int next_turn;

/* This step's communicator, whose members draw the same numbers. */
static thread_local MPI_Comm comm;
static thread_local char name[16];
static thread_local int rank, size, members[MOST];

static thread_local MPI_Datatype type;
static thread_local long unit;

#define TELL(figure, amount, keys, ...)                                                            \
    (void)fprintf(truth, figure "|%d|" keys "\t%ld\n", me, __VA_ARGS__, (long)(amount))
#define TELL_VARIABLE(variable, amount)                                                            \
    TELL("mpit.variables value", amount, "%s", "mpitap_" variable)
#define CALL(sent, received, function, ...)                                                        \
    (tell_call(#function, sent, received), function(__VA_ARGS__))

static int draw(int below) {
    return rand_r(&seed) % below;
}

static int draw_count(void) {
    return draw(3) ? draw(9) : draw(ROOM);
}

/* For a library whose threads can wait for each other forever if they make communicators at once.
 */
static void await_turn(void) {
    while (in_turn && turn != next_turn)
        thrd_yield();
}

static void pass_turn(void) {
    next_turn += threads;
    turn++;
}

static void draw_type(void) {
    const int which = draw(3);
    type = (MPI_Datatype[]){MPI_SHORT, MPI_INT, MPI_LONG}[which];
    unit = 2 << which;
}

static void tell_call(const char* function, long sent, long received) {
    TELL("timing.calls calls", 1, "%s", function);
    TELL("timing.calls bytes_sent", sent, "%s", function);
    TELL("timing.calls bytes_received", received, "%s", function);
}

/* The ranks fall into `parts` communicators, in a random order. */
static void draw_communicator(MPI_Comm parent, int parts, int step) {
    int order[MOST] = {0}, part[MOST];
    for (int i = 0; i < world_size; i++) {
        const int other = draw(i + 1);
        order[i] = order[other];
        order[other] = i;
        part[i] = draw(parts);
    }
    size = 0;
    for (int i = 0; i < world_size; i++) {
        rank = order[i] == me ? size : rank;
        if (part[order[i]] == part[me])
            members[size++] = order[i];
    }
    MPI_Group world, group;
    PMPI_Comm_group(parent, &world);
    PMPI_Group_incl(world, size, members, &group);
    const int how = draw(3);
    await_turn();
    if (how == 0)
        CALL(0, 0, MPI_Comm_split, parent, part[me], rank, &comm);
    else if (how == 1)
        CALL(0, 0, MPI_Comm_create, parent, group, &comm);
    else
        CALL(0, 0, MPI_Comm_create_group, parent, group, step, &comm);
    pass_turn();
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    (void)snprintf(name, sizeof name, "step %d", step);
    CALL(0, 0, MPI_Comm_set_name, comm, name);
}

static void tell_collective(const char* function, long sent, long received) {
    tell_call(function, sent, received);
    TELL("transport.collectives calls", 1, "%s|%s", name, function);
    TELL("transport.collectives bytes_sent", sent, "%s|%s", name, function);
    TELL("transport.collectives bytes_received", received, "%s|%s", name, function);
    TELL_VARIABLE("transport_collectives", 1);
}

#define COLLECTIVE(sent, received, blocking, started, ...)                                         \
    (tell_collective(blocks ? #blocking : #started, (sent) * unit, (received) * unit),             \
     blocks ? blocking(__VA_ARGS__) : started(__VA_ARGS__, &request))

static void collective(void) {
    const int n = draw_count(), all = n * size, root = draw(size), blocks = draw(2);
    const int is_root = rank == root, in_place = draw(2);
    const void* from = in_place ? MPI_IN_PLACE : out;
    const void* from_at_root = is_root ? from : out;
    void* into_at_root = is_root && in_place ? MPI_IN_PLACE : in;
    int counts[MOST], each[MOST], at[MOST], total = 0;
    for (int i = 0; i < size; i++) {
        at[i] = i * ROOM;
        total += counts[i] = draw_count();
    }
    const int mine = counts[rank];
    for (int i = 0; i < size; i++)
        each[i] = mine;
    MPI_Request request = MPI_REQUEST_NULL;
    switch (draw(14)) {
    case 0:
        COLLECTIVE(0, 0, MPI_Barrier, MPI_Ibarrier, comm);
        break;
    case 1:
        COLLECTIVE(is_root ? n : 0, is_root ? 0 : n, MPI_Bcast, MPI_Ibcast, in, n, type, root,
                   comm);
        break;
    case 2:
        COLLECTIVE(n, is_root ? n : 0, MPI_Reduce, MPI_Ireduce, out, in, n, type, MPI_MAX, root,
                   comm);
        break;
    case 3:
        COLLECTIVE(n, n, MPI_Allreduce, MPI_Iallreduce, from, in, n, type, MPI_MAX, comm);
        break;
    case 4:
        COLLECTIVE(n, n, MPI_Scan, MPI_Iscan, from, in, n, type, MPI_MAX, comm);
        break;
    case 5:
        COLLECTIVE(n, is_root ? all : 0, MPI_Gather, MPI_Igather, from_at_root, n, type, in, n,
                   type, root, comm);
        break;
    case 6:
        COLLECTIVE(mine, is_root ? total : 0, MPI_Gatherv, MPI_Igatherv, from_at_root, mine, type,
                   in, counts, at, type, root, comm);
        break;
    case 7:
        COLLECTIVE(is_root ? all : 0, n, MPI_Scatter, MPI_Iscatter, out, n, type, into_at_root, n,
                   type, root, comm);
        break;
    case 8:
        COLLECTIVE(is_root ? total : 0, mine, MPI_Scatterv, MPI_Iscatterv, out, counts, at, type,
                   into_at_root, mine, type, root, comm);
        break;
    case 9:
        COLLECTIVE(n, all, MPI_Allgather, MPI_Iallgather, from, n, type, in, n, type, comm);
        break;
    case 10:
        COLLECTIVE(mine, total, MPI_Allgatherv, MPI_Iallgatherv, from, mine, type, in, counts, at,
                   type, comm);
        break;
    case 11:
        COLLECTIVE(all, all, MPI_Alltoall, MPI_Ialltoall, from, n, type, in, n, type, comm);
        break;
    case 12:
        COLLECTIVE(total, (long)mine * size, MPI_Alltoallv, MPI_Ialltoallv, out, counts, at, type,
                   in, each, at, type, comm);
        break;
    default:
        COLLECTIVE(total, mine, MPI_Reduce_scatter, MPI_Ireduce_scatter, out, in, counts, type,
                   MPI_MAX, comm);
    }
    CALL(0, 0, MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void tell_message(int to, int tag, long bytes) {
    TELL("transport.peers messages", 1, "%d", members[to]);
    TELL("transport.peers bytes", bytes, "%d", members[to]);
    TELL("matching.messages bytes", bytes, "%d|%d|%s", members[to], tag, name);
    TELL_VARIABLE("transport_messages", 1);
    TELL_VARIABLE("transport_bytes", bytes);
}

/* Along a line, which is open at its ends. */
static void exchange(void) {
    const int n = draw_count(), shift = draw(size), tag = draw(3);
    const int to = rank + shift < size ? rank + shift : MPI_PROC_NULL;
    const int from = rank >= shift ? rank - shift : MPI_PROC_NULL;
    const long sent = to != MPI_PROC_NULL ? n * unit : 0;
    const long received = from != MPI_PROC_NULL ? n * unit : 0;
    if (to != MPI_PROC_NULL)
        tell_message(to, tag, sent);
    if (draw(2))
        CALL(sent, received, MPI_Sendrecv, out, n, type, to, tag, in, ROOM, type, from, MPI_ANY_TAG,
             comm, MPI_STATUS_IGNORE);
    else
        CALL(sent, received, MPI_Sendrecv_replace, in, n, type, to, tag, from, tag, comm,
             MPI_STATUS_IGNORE);
}

static void tell_access(const char* function, int target, long sent, long received) {
    tell_call(function, sent, received);
    TELL("rma.targets calls", 1, "%s|%d|%s", name, members[target], function);
    TELL("rma.targets bytes", sent + received, "%s|%d|%s", name, members[target], function);
    TELL_VARIABLE("rma_accesses", 1);
    TELL_VARIABLE("rma_bytes", sent + received);
}

#define ACCESS(sent, received, function, ...)                                                      \
    (tell_access(#function, target, (sent) * unit, (received) * unit), function(__VA_ARGS__, win))

/* No two accesses of an epoch touch the same memory. */
static void access_slot(MPI_Win win, int target, long slot) {
    const int n = 1 + draw(SLOT - 1);
    const MPI_Aint at = (slot * MOST + rank) * SLOT;
    long* into = &in[slot * SLOT];
    switch (draw(5)) {
    case 0:
        ACCESS(n, 0, MPI_Put, out, n, type, target, at, n, type);
        break;
    case 1:
        ACCESS(0, n, MPI_Get, into, n, type, target, at, n, type);
        break;
    case 2:
        ACCESS(n, 0, MPI_Accumulate, out, n, type, target, at, n, type, MPI_MAX);
        break;
    case 3:
        ACCESS(n, n, MPI_Get_accumulate, out, n, type, into, n, type, target, at, n, type, MPI_MAX);
        break;
    default:
        ACCESS(1, 1, MPI_Fetch_and_op, out, into, type, target, at, MPI_MAX);
    }
}

static void epoch(MPI_Win win) {
    enum { FENCE, LOCK, LOCK_ALL };
    const int kind = draw(3), accesses = 1 + draw(MOST), locked = (rank + draw(size)) % size;
    if (kind == FENCE)
        CALL(0, 0, MPI_Win_fence, MPI_MODE_NOPRECEDE, win);
    else if (kind == LOCK)
        CALL(0, 0, MPI_Win_lock, MPI_LOCK_SHARED, locked, 0, win);
    else
        CALL(0, 0, MPI_Win_lock_all, 0, win);
    for (int slot = 0; slot < accesses; slot++) {
        draw_type();
        access_slot(win, kind == LOCK ? locked : (rank + draw(size)) % size, slot);
    }
    if (kind == FENCE)
        CALL(0, 0, MPI_Win_fence, MPI_MODE_NOSUCCEED, win);
    else if (kind == LOCK)
        CALL(0, 0, MPI_Win_unlock, locked, win);
    else
        CALL(0, 0, MPI_Win_unlock_all, win);
    const char* word = (const char*[]){"fence", "lock", "lock_all"}[kind];
    TELL("rma.epochs epochs", 1, "%s|%s", name, word);
    TELL("rma.epochs operations", accesses, "%s|%s", name, word);
    PMPI_Barrier(comm);
}

static void window(void) {
    const MPI_Aint bytes = (MPI_Aint)sizeof(long) * (MOST * MOST * SLOT + 2 * (draw(100) + rank));
    void* memory;
    MPI_Win win;
    await_turn();
    CALL(0, 0, MPI_Win_allocate, bytes, sizeof(long), MPI_INFO_NULL, comm, &memory, &win);
    pass_turn();
    CALL(0, 0, MPI_Win_set_name, win, name);
    TELL("rma.windows bytes", bytes, "%s", name);
    for (int left = 1 + draw(3); left > 0; left--)
        epoch(win);
    CALL(0, 0, MPI_Win_free, &win);
}

static void nest(int depth) {
    const int amount = draw(1000) + me;
    MPITAP_SCOPE(random, region);
    TELL("probes.regions calls", 1, "%s", "region");
    MPITAP_COUNT(random, counted, amount);
    TELL("probes.counters value", amount, "%s", "counted");
    TELL_VARIABLE("probes_random_counted", amount);
    MPITAP_EVENT(random, event, depth);
    TELL("probes.counters value", 1, "%s", "event");
    MPITAP_ADJUST(random, level, amount - 500);
    TELL("probes.levels value", amount - 500, "%s", "level");
    while (depth < 4 && draw(2))
        nest(depth + 1);
}

/* Deeper than anything else here. The others stay quiet, as their messages would count too. */
static void flood(int receiver) {
    const int count = DEEPEST / 3 + draw(2 * DEEPEST / 3);
    const int sender = (receiver + 1 + draw(size - 1)) % size;
    MPI_Request requests[DEEPEST];
    PMPI_Barrier(comm);
    if (rank == receiver) {
        PMPI_Sendrecv(nullptr, 0, MPI_INT, sender, 1, nullptr, 0, MPI_INT, sender, 1, comm,
                      MPI_STATUS_IGNORE);
        usleep(20000); /* After a pause, the next receive is sampled. */
        for (int i = 0; i < count; i++)
            CALL(0, sizeof(long), MPI_Irecv, &in[i], 1, MPI_LONG, i % 2 ? sender : MPI_ANY_SOURCE,
                 0, comm, &requests[i]);
        CALL(0, 0, MPI_Waitall, count, requests, MPI_STATUSES_IGNORE);
        TELL("queues.depth peak", count, "%s", "posted");
        TELL("queues.depth peak", count, "%s", "unexpected");
        for (int other = 1; other < size; other++)
            PMPI_Send(nullptr, 0, MPI_INT, (rank + other) % size, 2, comm);
        return;
    }
    if (rank == sender) {
        PMPI_Recv(nullptr, 0, MPI_INT, receiver, 1, comm, MPI_STATUS_IGNORE);
        for (int i = 0; i < count; i++) {
            tell_message(receiver, 0, sizeof(long));
            CALL(sizeof(long), 0, MPI_Send, out, 1, MPI_LONG, receiver, 0, comm);
        }
        PMPI_Send(nullptr, 0, MPI_INT, receiver, 1, comm);
    }
    PMPI_Recv(nullptr, 0, MPI_INT, receiver, 2, comm, MPI_STATUS_IGNORE);
}

static void* work(void* argument) {
    struct Thread* own = argument;
    in = own->in;
    next_turn = own->number;
    for (int step = 0; step < STEPS; step++) {
        const int floods = threads == 1 && step == STEPS / 2;
        seed = (unsigned)rand_r(&own->seed);
        draw_communicator(own->world, floods ? 1 : 1 + draw(2), own->number * STEPS + step);
        for (int i = 0; floods && i < size; i++)
            flood(i);
        for (int left = draw(8); left > 0; left--) {
            draw_type();
            draw(3) ? collective() : exchange();
        }
        if (step % 3 == 0)
            window();
        nest(0);
        CALL(0, 0, MPI_Comm_free, &comm);
    }
    return nullptr;
}

int main(int argc, char** argv) {
    int level;
    seed = (unsigned)strtol(argv[1], nullptr, 10);
    threads = (int)strtol(argv[2], nullptr, 10);
    in_turn = argc > 3;
    MPI_Init_thread(&argc, &argv, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    PMPI_Comm_rank(MPI_COMM_WORLD, &me);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
    (void)snprintf(name, sizeof name, "truth-%d", me);
    truth = fopen(name, "w");
    tell_call("MPI_Init_thread", 0, 0);
    for (int i = 0; i < threads; i++) {
        all_threads[i].number = i;
        all_threads[i].seed = (unsigned)rand_r(&seed);
        CALL(0, 0, MPI_Comm_dup, MPI_COMM_WORLD, &all_threads[i].world);
    }
    for (int i = 1; i < threads; i++)
        pthread_create(&all_threads[i].id, nullptr, work, &all_threads[i]);
    work(all_threads);
    for (int i = 1; i < threads; i++)
        pthread_join(all_threads[i].id, nullptr);
    tell_call("MPI_Finalize", 0, 0);
    MPI_Finalize();
    return fclose(truth);
}
