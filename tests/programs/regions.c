/* Rank 0 spends 0.1 s in `step` itself, and 0.3 s in `exchange`, waiting for rank 1. With an
 * argument, it then waits in both until rank 1 kills the job. */
#include <mpi.h>
#include <mpitap/probe.h>
#include <signal.h>
#include <unistd.h>

MPITAP_DECLARE_COUNTER(solver, setups, "", "Before MPI starts");
MPITAP_DECLARE_REGION(solver, step, "One step");
MPITAP_DECLARE_REGION(solver, exchange, "Its communication");
MPITAP_DECLARE_REGION(solver, descend, "Recursion");

static void descend(int levels) {
    MPITAP_SCOPE(solver, descend);
    if (levels > 0)
        descend(levels - 1);
    else
        usleep(50000);
}

static void step(int rank, int fatal) {
    MPITAP_SCOPE(solver, step);
    usleep(rank == 0 ? 100000 : fatal ? 1500000 : 400000);
    if (fatal && rank == 1)
        (void)raise(SIGKILL);
    MPITAP_BEGIN(solver, exchange);
    MPI_Barrier(MPI_COMM_WORLD);
    MPITAP_END(solver, exchange);
}

int main(int argc, char** argv) {
    int rank;
    MPITAP_COUNT(solver, setups, 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    descend(2000);
    MPITAP_END(solver, descend);
    MPI_Pcontrol(0);
    MPITAP_COUNT(solver, setups, 100);
    descend(0);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
    step(rank, argc > 1);
    MPI_Finalize();
    return 0;
}
