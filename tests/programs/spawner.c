/* spawner [COMMAND...]: spawns two of COMMAND, or of itself. Parents meet in 3 barriers of their
 * own, and children in 7. */
#include <mpi.h>
int main(int argc, char** argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    const int barriers = other == MPI_COMM_NULL ? 3 : 7;
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[argc > 1], argc > 1 ? argv + 2 : MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0,
                       MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    for (int i = 0; i < barriers; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_disconnect(&other);
    MPI_Finalize();
    return 0;
}
