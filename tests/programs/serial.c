/* A user of stand_in.c. */
#include <stdio.h>
int MPI_Init(void* argc, void* argv);
int MPI_Comm_rank(int comm, int* rank);
int main(void) {
    int rank = 0;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(77, &rank);
    printf("serial rank %d\n", rank);
    return 0;
}
