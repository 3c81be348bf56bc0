/* late [HOW]: rank 1 keeps rank 0 waiting 0.3 s in a receive. It then ends as HOW says: segv,
 * kill, or hang (until the file "go" appears); by default, normally. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char** argv) {
    const char* how = argc > 1 ? argv[1] : "";
    int me, value = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    for (int i = 0; i < 50; i++)
        MPI_Barrier(MPI_COMM_WORLD); /* SITE MPI_Barrier */
    if (me == 0) {
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* SITE MPI_Recv */
        printf("got %d\n", value);
    } else {
        usleep(300000);
        if (strcmp(how, "segv") == 0 || strcmp(how, "kill") == 0)
            (void)raise(how[0] == 's' ? SIGSEGV : SIGKILL);
        for (int i = 0; strcmp(how, "hang") == 0 && access("go", F_OK) != 0 && i < 6000; i++)
            usleep(10000);
        value = 42;
        MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
