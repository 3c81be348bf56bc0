/* 1024 call sites, which outgrow the first pages of a rank's file. */
#include <mpi.h>
#define FOUR(call) call call call call
int main(int argc, char** argv) {
    int size;
    MPI_Init(&argc, &argv);
    FOUR(FOUR(FOUR(FOUR(FOUR(MPI_Comm_size(MPI_COMM_WORLD, &size);)))))
    MPI_Finalize();
    return size != 2;
}
