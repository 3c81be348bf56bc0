/* random_hang SEED, for up to 8 ranks: each waits for ever in a random way for random others, or
 * stays outside MPI. Before it does, each writes "RANK|WAITS_FOR|DEADLOCKED" to truth-RANK, or
 * nothing if it stays outside. No send has a receive's tag, so nothing matches. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST = 8, COMMS = 3, RECEIVED = 1, SENT = 2 };
enum Way { OUTSIDE, RECV, PROBE, SSEND, ANY_SOURCE, WAITALL, WAITANY, BARRIER, IBARRIER, WAYS };
static unsigned seed;
static int me, size;

/* Sets of world ranks are bits. A communicator has its members in reverse. */
static unsigned members[COMMS];
static MPI_Comm comms[COMMS];
static struct Plan {
    enum Way way;
    int comm;
    unsigned awaited;
} plans[MOST];

static int draw(int below) {
    return rand_r(&seed) % below;
}

static int has(unsigned set, int rank) {
    return (set >> rank & 1) != 0;
}

static unsigned draw_some(unsigned among) {
    unsigned some = 0;
    while (some == 0)
        some = among & (unsigned)draw(1 << size);
    return some;
}

static unsigned draw_one(unsigned among) {
    unsigned one = 0;
    while (one == 0)
        one = among & 1U << draw(size);
    return one;
}

static void draw_plans(void) {
    const unsigned everyone = (1U << size) - 1;
    members[0] = everyone;
    for (int i = 1; i < COMMS; i++) {
        members[i] = draw_one(everyone);
        members[i] |= draw_some(everyone & ~members[i]);
    }
    for (int rank = 0; rank < size; rank++) {
        struct Plan* plan = &plans[rank];
        plan->way = draw(6) == 0 ? OUTSIDE : (enum Way)draw(WAYS);
        do
            plan->comm = draw(COMMS);
        while (!has(members[plan->comm], rank));
        const unsigned others = members[plan->comm] & ~(1U << rank);
        plan->awaited = plan->way <= SSEND                             ? draw_one(others)
                        : plan->way == WAITALL || plan->way == WAITANY ? draw_some(others)
                                                                       : others;
    }
    for (struct Plan* plan = plans; plan < plans + size; plan++)
        for (int other = 0; plan->way >= BARRIER && other < size; other++)
            if (plans[other].way == plan->way && plans[other].comm == plan->comm)
                plan->awaited &= ~(1U << other);
    for (struct Plan* plan = plans; plan < plans + size; plan++)
        plan->way = plan->awaited == 0 ? OUTSIDE : plan->way;
}

/* Those outside MPI might do anything, and so might whoever they could release. */
static unsigned might_go_on(void) {
    unsigned able = 0;
    for (int round = 0; round < size; round++)
        for (int rank = 0; rank < size; rank++) {
            const struct Plan plan = plans[rank];
            const int one_will_do = plan.way == ANY_SOURCE || plan.way == WAITANY;
            if (plan.way == OUTSIDE ||
                (one_will_do ? (plan.awaited & able) != 0 : (plan.awaited & ~able) == 0))
                able |= 1U << rank;
        }
    return able;
}

static void tell(struct Plan plan) {
    char name[16];
    (void)snprintf(name, sizeof name, "truth-%d", me);
    FILE* truth = fopen(name, "w");
    if (plan.way != OUTSIDE) {
        (void)fprintf(truth, "%d|%s", me, plan.way == ANY_SOURCE ? "any" : "");
        for (int rank = 0, told = 0; plan.way != ANY_SOURCE && rank < size; rank++)
            if (has(plan.awaited, rank))
                (void)fprintf(truth, told++ ? " %d" : "%d", rank);
        (void)fprintf(truth, "|%s\n", has(might_go_on(), me) ? "false" : "true");
    }
    (void)fclose(truth);
}

static void wait_for_ever(struct Plan plan) {
    MPI_Comm comm = comms[plan.comm];
    MPI_Request requests[MOST];
    int peers[MOST] = {0}, count = 0, index;
    for (int rank = 0; rank < size; rank++)
        if (has(plan.awaited, rank))
            peers[count++] = __builtin_popcount(members[plan.comm] >> rank) - 1;
    for (int i = 0; (plan.way == WAITALL || plan.way == WAITANY) && i < count; i++)
        MPI_Irecv(nullptr, 0, MPI_INT, peers[i], RECEIVED, comm, &requests[i]);
    if (plan.way == RECV || plan.way == ANY_SOURCE)
        MPI_Recv(nullptr, 0, MPI_INT, plan.way == RECV ? peers[0] : MPI_ANY_SOURCE, RECEIVED, comm,
                 MPI_STATUS_IGNORE);
    if (plan.way == PROBE)
        MPI_Probe(peers[0], RECEIVED, comm, MPI_STATUS_IGNORE);
    if (plan.way == SSEND)
        MPI_Ssend(nullptr, 0, MPI_INT, peers[0], SENT, comm);
    if (plan.way == WAITALL)
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    if (plan.way == WAITANY)
        MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
    if (plan.way == BARRIER)
        MPI_Barrier(comm);
    if (plan.way == IBARRIER) {
        MPI_Ibarrier(comm, requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    pause();
}

int main(int argc, char** argv) {
    seed = (unsigned)strtol(argv[1], nullptr, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    draw_plans();
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_split(MPI_COMM_WORLD, has(members[i], me) ? 0 : MPI_UNDEFINED, -me, &comms[i]);
    tell(plans[me]);
    wait_for_ever(plans[me]);
    return 1;
}
