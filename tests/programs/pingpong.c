/* pingpong ROUNDS [kill]: a message each way in each round, tagged with the round's number modulo
 * 1000. With `kill`, rank 1 then dies while rank 0 waits. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    int me, word = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &me);
    for (long round = 0; round < strtol(argv[1], nullptr, 10); round++)
        for (int sender = 0; sender < 2; sender++)
            if (me == sender)
                MPI_Send(&word, 1, MPI_INT, 1 - me, (int)(round % 1000), W); /* SITE send */
            else
                MPI_Recv(&word, 1, MPI_INT, 1 - me, (int)(round % 1000), W, MPI_STATUS_IGNORE);
    if (argc > 2 && me == 1 && usleep(300000) == 0)
        (void)raise(SIGKILL);
    MPI_Barrier(W); /* SITE last */
    MPI_Finalize();
    return 0;
}
