/* Known traffic on communicators and windows that come and go. For 3 ranks or more.
   objects [kill | between]: rank 1 is killed while 24 messages wait for it, or there is also an
   intercommunicator, which Open MPI's monitoring does not survive. */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int rank;
/* MPICH 4.0 over UCX misplaces puts in a window that is not aligned. */
static _Alignas(64) int exposed[16];

/* The sleeps leave time for samples, however small their budget. */
static void pile_up(MPI_Comm comm, int count, int die) {
    for (int i = 0; rank == 0 && i <= count; i++)
        MPI_Send(nullptr, 0, MPI_INT, 1, i == count, comm);
    if (rank == 1) {
        MPI_Probe(0, 1, comm, MPI_STATUS_IGNORE);
        usleep(100000);
        MPI_Recv(nullptr, 0, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
        if (die)
            raise(SIGKILL);
        for (int i = 0; i < count; i++)
            MPI_Recv(nullptr, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        MPI_Recv(nullptr, 0, MPI_INT, 1, 2, comm, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(nullptr, 0, MPI_INT, 0, 2, comm);
}

static MPI_Comm named_copy(const char* name) {
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(copy, name);
    return copy;
}

int main(int argc, char** argv) {
    const char* mode = argc > 1 ? argv[1] : "";
    MPI_Comm comm, half, between;
    MPI_Win shared, plain;
    int *memory, one = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    comm = named_copy("piled");
    pile_up(comm, 24, strcmp(mode, "kill") == 0);
    MPI_Comm_free(&comm);

    comm = named_copy("reduced");
    for (int i = 0; i < 8; i++) {
        MPI_Pcontrol(i < 2 || i >= 5);
        MPI_Allreduce(MPI_IN_PLACE, &one, 1, MPI_INT, MPI_MAX, comm);
    }
    MPI_Comm_free(&comm);

    comm = named_copy("freed unseen");
    PMPI_Comm_free(&comm);
    if (strcmp(mode, "between") == 0) {
        MPI_Comm_split(MPI_COMM_WORLD, rank == 0, 0, &half);
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 0, &between);
        MPI_Comm_set_name(between, "between");
        MPI_Comm_free(&between);
        MPI_Comm_free(&half);
    }

    MPI_Win_allocate_shared(8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &shared);
    MPI_Win_set_name(shared, "shared");
    MPI_Win_create(exposed, sizeof exposed, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &plain);
    MPI_Win_set_name(plain, "plain");
    MPI_Win_fence(0, plain);
    if (rank == 0)
        MPI_Put(&rank, 1, MPI_INT, 2, 0, 1, MPI_INT, plain);
    MPI_Win_fence(0, plain);
    MPI_Win_free(&plain);
    MPI_Win_free(&shared);
    MPI_Finalize();
    return 0;
}
