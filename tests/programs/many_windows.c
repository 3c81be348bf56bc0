/* 110 windows from one line, all in one fence epoch at the same time. */
#include <mpi.h>
enum { WINDOWS = 110 };
int main(int argc, char** argv) {
    int* base;
    MPI_Win windows[WINDOWS];
    MPI_Init(&argc, &argv);
    for (int i = 0; i < WINDOWS; i++)
        MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &windows[i]);
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_fence(0, windows[i]);
        MPI_Put(&argc, 1, MPI_INT, 0, 0, 1, MPI_INT, windows[i]);
    }
    for (int i = 0; i < WINDOWS; i++) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, windows[i]);
        MPI_Win_free(&windows[i]);
    }
    MPI_Finalize();
    return 0;
}
