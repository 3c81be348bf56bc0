/* A send is cancelled, where the library can, and an exchange is truncated. After each comes a
 * message with the same envelope. With an argument, the cancelled send is freed unfinished. */
#include <mpi.h>
#include <stdio.h>

#define W MPI_COMM_WORLD
int main(int argc, char** argv) {
    char out[8] = {0}, in[8];
    int cancelled = 0;
    MPI_Request first, second;
    MPI_Status status;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(W, MPI_ERRORS_RETURN);

    MPI_Issend(out, 1, MPI_CHAR, 0, 1, W, &first);
    MPI_Cancel(&first);
    if (argc > 1)
        MPI_Request_free(&first);
    MPI_Isend(out, 2, MPI_CHAR, 0, 1, W, &second);
    MPI_Recv(in, 8, MPI_CHAR, 0, 1, W, MPI_STATUS_IGNORE); /* SITE next */
    MPI_Wait(&first, &status);
    MPI_Test_cancelled(&status, &cancelled);
    int left;
    MPI_Iprobe(0, 1, W, &left, MPI_STATUS_IGNORE);
    if (left)
        MPI_Recv(in, 8, MPI_CHAR, 0, 1, W, MPI_STATUS_IGNORE);
    MPI_Wait(&second, MPI_STATUS_IGNORE);
    printf("cancelled %d\n", cancelled);

    MPI_Sendrecv(out, 3, MPI_CHAR, 0, 2, in, 1, MPI_CHAR, 0, 2, W, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 4, MPI_CHAR, 0, 2, in, 8, MPI_CHAR, 0, 2, W, &status); /* SITE whole */
    MPI_Finalize();
    return 0;
}
