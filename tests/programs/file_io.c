/* The MPI calls that an I/O layer makes for itself are not the program's. A read falls short.
EXPECT calls MPI_File_open 2
EXPECT sent MPI_File_write_at_all 80
EXPECT sent MPI_File_iwrite_at 16
EXPECT sent MPI_File_write_shared 8
EXPECT received MPI_File_read_at 16
EXPECT received MPI_File_iread_at 24
EXPECT received MPI_File_read_at_all_begin 32
EXPECT calls MPI_Barrier 4
EXPECT calls MPI_Allreduce 0
EXPECT calls MPI_Bcast 0
EXPECT calls MPI_Comm_rank 2
EXPECT calls MPI_Type_size_x 0
EXPECT calls MPI_Comm_dup 0
*/
#include <mpi.h>
int main(int argc, char** argv) {
    int me, data[64] = {0};
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    const MPI_Offset own = me;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_shared(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all(file, 40 * own, data, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 80 + 8 * own, data, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_File_read_at(file, 88, data, 64, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, data, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 16 * own, data, 4, MPI_INT);
    MPI_File_read_at_all_end(file, data, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_close(&file);
    MPI_Finalize();
    return 0;
}
