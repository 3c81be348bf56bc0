/* A forked child exits normally without using MPI: it must not write or repeat results.
 * The parent finalizes from an exit handler registered before MPI started, and an
 * attribute's delete callback still communicates from inside the finalize call.
EXPECT calls MPI_Init 2
EXPECT calls MPI_Sendrecv 6
EXPECT sent MPI_Sendrecv 24
EXPECT calls MPI_Allreduce 2
EXPECT calls MPI_Finalize 2
*/
#include <mpi.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static int me, bad, total, is_child;
static void exchange(void) {
    int got = -1;
    MPI_Sendrecv(&me, 1, MPI_INT, 1 - me, 0, &got, 1, MPI_INT, 1 - me, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    bad |= got != 1 - me;
}
static int on_delete(MPI_Comm comm, int key, void* value, void* extra) {
    int mine = me + 1;
    (void)comm, (void)key, (void)value, (void)extra;
    return MPI_Allreduce(&mine, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}
static void at_end(void) {
    if (is_child)
        return;
    exchange();
    MPI_Finalize();
    if (bad || total != 3)
        _exit(1);
}
int main(int argc, char** argv) {
    int key, status = -1;
    atexit(at_end);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    exchange();
    pid_t child = fork();
    if (child == 0) {
        is_child = 1;
        exit(0); /* runs every inherited exit handler and destructor */
    }
    bad |= child < 0 || waitpid(child, &status, 0) != child || status != 0;
    exchange();
    return 0;
}
