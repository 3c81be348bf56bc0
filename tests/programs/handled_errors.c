/* Failures on communicators, windows and files move no bytes, whatever the library returns after
 * the program's handler. It must return the same as to a call that mpitap does not see.
EXPECT calls MPI_Irecv 2
EXPECT sent MPI_Bcast 0
EXPECT sent MPI_Put 8
EXPECT sent MPI_File_write_at 0
*/
#include <mpi.h>

static int errors, differences;

#define FAIL(call) (differences += ((call) == MPI_SUCCESS) != (P##call == MPI_SUCCESS))

static void on_communicator(MPI_Comm* comm, int* code, ...) {
    (void)comm, (void)code, errors++;
}
static void on_window(MPI_Win* window, int* code, ...) {
    (void)window, (void)code, errors++;
}
static void on_file(MPI_File* file, int* code, ...) {
    (void)file, (void)code, errors++;
}

int main(int argc, char** argv) {
    int me, value = 0, *base;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Win window;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);

    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_INT, 1 - me, 0, 1, MPI_INT, window);
    MPI_Win_create_errhandler(on_window, &handler);
    MPI_Win_set_errhandler(window, handler);
    FAIL(MPI_Put(&value, 1, MPI_INT, 99, 0, 1, MPI_INT, window));
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    MPI_Comm_create_errhandler(on_communicator, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    FAIL(MPI_Irecv(&value, 1, MPI_INT, 99, 0, MPI_COMM_WORLD, &request));
    FAIL(MPI_Bcast(&value, 1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD));

    MPI_File_open(MPI_COMM_SELF, argv[0], MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_create_errhandler(on_file, &handler);
    MPI_File_set_errhandler(file, handler);
    FAIL(MPI_File_write_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
    MPI_File_close(&file);
    MPI_Finalize();
    return errors != 8 || differences != 0;
}
