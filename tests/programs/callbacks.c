/* Leaves a failed send by longjmp, then dies in a call made from a callback of MPI_Comm_free. */
#include <mpi.h>
#include <setjmp.h>
#include <unistd.h>
static jmp_buf recovery;

static void on_error(MPI_Comm* comm, int* code, ...) {
    (void)comm, (void)code;
    longjmp(recovery, 1);
}

static int on_delete(MPI_Comm comm, int key, void* value, void* extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    alarm(1);
    return 1 + MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
    int key;
    MPI_Comm copy;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (setjmp(recovery) == 0)
        MPI_Send(&argc, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
    MPI_Comm_set_attr(copy, key, nullptr);
    MPI_Comm_free(&copy);
    return 0;
}
