/* Prints which MPI functions seem to exist, by weak reference and by dlsym. It is built as a
 * program and as a plugin, with and without MPI. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdio.h>
extern int MPI_Initialized(int*) __attribute__((weak));
extern int MPI_Send_c(void) __attribute__((weak));
extern int mpi_send_(void) __attribute__((weak));
int main(void) {
    int started = -1;
    if (MPI_Initialized)
        MPI_Initialized(&started);
    printf("weak %d %d %d, dlsym %d %d, started %d\n", MPI_Initialized != nullptr,
           MPI_Send_c != nullptr, mpi_send_ != nullptr,
           dlsym(RTLD_DEFAULT, "MPI_Initialized") != nullptr,
           dlsym(RTLD_DEFAULT, "MPI_Send_c") != nullptr, started);
    return 0;
}
