/* Failed calls count, move no bytes, and reach the program's handler once each. A handler may
 * throw through the wrappers, and a truncated receive inside MPI_Waitall spoils only itself.
EXPECT calls MPI_Send 12
EXPECT sent MPI_Send 96
EXPECT calls MPI_Error_class 8
EXPECT received MPI_Irecv 16
EXPECT calls MPI_Barrier 2
*/
#include <mpi.h>

#include <array>

namespace {
int errors = 0;
bool throwing = false;

// NOLINTNEXTLINE(cert-dcl50-cpp): MPI fixes the signature.
void on_error(MPI_Comm* /*comm*/, int* code, ...) {
    int error_class = 0;
    MPI_Error_class(*code, &error_class);
    ++errors;
    if (throwing)
        throw error_class;
}
} // namespace

int main(int argc, char** argv) {
    int me = 0;
    std::array<int, 16> out{}, in{};
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 2> statuses{};
    MPI_Errhandler handler{};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);

    MPI_Send(out.data(), 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    MPI_Send(out.data(), 1, MPI_DATATYPE_NULL, 1 - me, 0, MPI_COMM_WORLD);
    MPI_Send(out.data(), 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);

    MPI_Irecv(in.data(), 8, MPI_INT, 1 - me, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&in[8], 1, MPI_INT, 1 - me, 2, MPI_COMM_WORLD, &requests[1]);
    MPI_Send(out.data(), 2, MPI_INT, 1 - me, 1, MPI_COMM_WORLD);
    MPI_Send(out.data(), 10, MPI_INT, 1 - me, 2, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Waitall(2, requests.data(), statuses.data());

    bool caught = false;
    try {
        throwing = true;
        MPI_Send(out.data(), 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        caught = true;
    }
    MPI_Finalize();
    return errors == 4 && caught ? 0 : 1;
}
