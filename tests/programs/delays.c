/* For 3 ranks. Plants one delay of each kind, and prints for each how long it truly was: from the
 * moment before the waiting call to the moment before the late one. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define W MPI_COMM_WORLD
static char large[1 << 20];
static int me, word;
static double moment;

static void mark(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    moment = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Unseen, and without spinning, as there may be fewer cores than ranks. */
static void line_up(void) {
    MPI_Request request;
    int done = 0;
    for (PMPI_Ibarrier(W, &request); !done; PMPI_Test(&request, &done, MPI_STATUS_IGNORE))
        usleep(200);
}

static void begin(int late) {
    line_up();
    if (me == late)
        usleep(300000);
    mark();
}

static void end(const char* name, int waiter, int late) {
    double moments[3];
    line_up();
    PMPI_Gather(&moment, 1, MPI_DOUBLE, moments, 1, MPI_DOUBLE, 0, W);
    if (me == 0)
        printf("%s %d %d %f\n", name, waiter, late, moments[late] - moments[waiter]);
}

static void point_to_point(void) {
    MPI_Request requests[2];
    MPI_Status status;
    int done = 0;
    begin(2);
    if (me == 0)
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, W, MPI_STATUS_IGNORE); /* SITE sender */
    if (me == 2)
        MPI_Send(&word, 1, MPI_INT, 0, 0, W); /* SITE sender_cause */
    end("sender", 0, 2);

    begin(0);
    if (me == 1)
        MPI_Send(large, sizeof large, MPI_CHAR, 0, 0, W); /* SITE receiver */
    if (me == 0)
        MPI_Recv(large, sizeof large, MPI_CHAR, 1, 0, W, &status); /* SITE receiver_cause */
    end("receiver", 1, 0);

    begin(2);
    if (me == 2)
        MPI_Send(&word, 1, MPI_INT, 1, 1, W); /* SITE chain_cause */
    if (me == 1) {
        MPI_Recv(&word, 1, MPI_INT, 2, 1, W, MPI_STATUS_IGNORE);
        MPI_Send(&word, 1, MPI_INT, 0, 1, W);
    }
    if (me == 0)
        MPI_Recv(&word, 1, MPI_INT, 1, 1, W, MPI_STATUS_IGNORE); /* SITE chain */
    end("chain", 0, 2);

    begin(1);
    if (me == 0) {
        MPI_Irecv(&word, 1, MPI_INT, 1, 2, W, &requests[0]);
        MPI_Irecv(large, 1, MPI_INT, 2, 2, W, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* SITE all */
    } else {
        usleep(me == 2 ? 100000 : 0);
        mark();
        MPI_Send(&word, 1, MPI_INT, 0, 2, W); /* SITE all_cause */
    }
    end("all", 0, 1);

    begin(1);
    if (me == 0)
        for (MPI_Irecv(&word, 1, MPI_INT, 1, 3, W, requests); !done;)
            MPI_Test(requests, &done, MPI_STATUS_IGNORE); /* SITE poll */
    if (me == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 3, W); /* SITE poll_cause */
    end("poll", 0, 1);

    begin(1);
    if (me == 0) {
        MPI_Probe(MPI_ANY_SOURCE, 4, W, MPI_STATUS_IGNORE); /* SITE probe */
        MPI_Recv(&word, 1, MPI_INT, 1, 4, W, MPI_STATUS_IGNORE);
    }
    if (me == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 4, W); /* SITE probe_cause */
    end("probe", 0, 1);
}

/* Ways of waiting that are easily overlooked, or overcounted. */
static void indirect(void) {
    MPI_Request request;
    MPI_Datatype scattered;
    int done = 0;
    MPI_Type_vector(sizeof large / 2, 1, 2, MPI_CHAR, &scattered);
    MPI_Type_commit(&scattered);
    line_up();
    mark();
    if (me == 1) {
        MPI_Isend(large, 1, scattered, 0, 5, W, &request);
        usleep(300000);
        mark();
    }
    if (me == 0)
        MPI_Recv(large, 1, scattered, 1, 5, W, MPI_STATUS_IGNORE); /* SITE progress */
    if (me == 1)
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* SITE progress_cause */
    end("progress", 0, 1);
    MPI_Type_free(&scattered);

    if (me == 0) {
        MPI_Irecv(&word, 1, MPI_INT, 1, 6, W, &request);
        MPI_Cancel(&request);
        MPI_Request_free(&request);
        MPI_Irecv(&word, 1, MPI_INT, 1, 6, W, &request);
    }
    begin(1);
    for (const double start = MPI_Wtime(); me == 0 && MPI_Wtime() < start + 0.1;) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Comm_rank(W, &me);
    }
    if (me == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* SITE spin */
    if (me == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 6, W); /* SITE spin_cause */
    end("spin", 0, 1);

    MPI_Comm_set_errhandler(W, MPI_ERRORS_RETURN);
    if (me == 1)
        MPI_Send(large, 8, MPI_CHAR, 0, 7, W);
    if (me == 0) {
        MPI_Probe(1, 7, W, MPI_STATUS_IGNORE);
        MPI_Irecv(large, 1, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, W, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    begin(1);
    if (me == 0)
        MPI_Recv(&word, 1, MPI_INT, 1, 7, W, MPI_STATUS_IGNORE); /* SITE truncated */
    if (me == 1)
        MPI_Send(&word, 1, MPI_INT, 0, 7, W); /* SITE truncated_cause */
    end("truncated", 0, 1);
}

static void collective(void) {
    MPI_Request request;
    begin(1);
    MPI_Allreduce(&me, &word, 1, MPI_INT, MPI_SUM, W); /* SITE everyone SITE everyone_cause */
    end("everyone", 2, 1);

    begin(2);
    MPI_Ibcast(&word, 1, MPI_INT, 2, W, &request); /* SITE root_cause */
    MPI_Wait(&request, MPI_STATUS_IGNORE);         /* SITE root */
    end("root", 0, 2);
}

static void one_sided(void) {
    int* exposed;
    MPI_Win window;
    MPI_Group world, partner;
    MPI_Win_allocate(sizeof word, sizeof word, MPI_INFO_NULL, W, &exposed, &window);
    begin(2);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window); /* SITE fence SITE fence_cause */
    end("fence", 0, 2);

    MPI_Comm_group(W, &world);
    MPI_Group_incl(world, 1, (int[]){me == 0}, &partner);
    if (me == 0)
        MPI_Win_post(partner, 0, window);
    if (me == 1) {
        MPI_Win_start(partner, 0, window);
        MPI_Put(&word, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    }
    begin(1);
    if (me == 0)
        MPI_Win_wait(window); /* SITE epoch */
    if (me == 1)
        MPI_Win_complete(window); /* SITE epoch_cause */
    end("epoch", 0, 1);

    if (me == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    begin(1);
    if (me == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window); /* SITE lock */
        MPI_Win_unlock(1, window);
    }
    if (me == 1)
        MPI_Win_unlock(1, window); /* SITE lock_cause */
    end("lock", 0, 1);
    MPI_Win_free(&window);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    point_to_point();
    indirect();
    collective();
    one_sided();
    MPI_Finalize();
    return 0;
}
