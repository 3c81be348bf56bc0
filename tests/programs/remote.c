/* remote [hang]: two ranks meet in 50 barriers, and rank 1 then sends to rank 0, or never does. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
int main(int argc, char** argv) {
    int me, token = getpid();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int i = 0; i < 50; i++)
        MPI_Barrier(MPI_COMM_WORLD); /* SITE MPI_Barrier */
    if (me == 0)
        MPI_Recv(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* SITE MPI_Recv */
    else if (argc > 1)
        sleep(300);
    else
        MPI_Send(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);

    /* Over TCP, MPICH 4.0 hangs if one rank finalizes while the other is still receiving. */
    char receipt[32];
    (void)snprintf(receipt, sizeof receipt, "received-%d", token);
    if (me == 0 && symlink(".", receipt) == 0)
        puts("received");
    while (me == 1 && unlink(receipt) != 0)
        usleep(1000);
    MPI_Finalize();
    return 0;
}
