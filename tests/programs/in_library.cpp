// Built as a plugin for loader.c: sites in a shared library, in a member and an inlined function.
#include <mpi.h>

namespace solver {

[[gnu::always_inline]] inline void meet() {
    MPI_Barrier(MPI_COMM_WORLD); // SITE MPI_Barrier
}

struct Grid {
    [[gnu::noinline]] double norm(double part) const;
    double scale = 2;
};

double Grid::norm(double part) const {
    double sum = 0;
    MPI_Allreduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // SITE MPI_Allreduce
    meet();
    return scale * sum;
}

} // namespace solver

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const double norm = solver::Grid{}.norm(argc);
    MPI_Finalize();
    return norm == 4 ? 0 : 1;
}
