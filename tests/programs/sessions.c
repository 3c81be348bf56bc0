/* No MPI_Init at all: a session, with partitioned, persistent collective and exchange requests.
NEEDS mpi4
NOTE that MPICH does not report what the exchange received
EXPECT calls MPI_Session_init 2
EXPECT sent MPI_Start 96
EXPECT received MPI_Start 96
EXPECT calls MPI_Pready 4
EXPECT sent MPI_Allreduce_init 0
EXPECT sent MPI_Isendrecv 24
EXPECT received MPI_Isendrecv 24
EXPECT calls MPI_Session_finalize 2
*/
#include <mpi.h>
int main(void) {
    int me, out[16] = {0}, in[16];
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    MPI_Comm_rank(comm, &me);

    if (me == 0)
        MPI_Psend_init(out, 4, 3, MPI_INT, 1, 0, comm, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 3, MPI_INT, 0, 0, comm, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    for (int part = 0; me == 0 && part < 4; part++)
        MPI_Pready(part, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);

    MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);

    MPI_Isendrecv(out, 3, MPI_INT, 1 - me, 1, in, 3, MPI_INT, 1 - me, 1, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    return 0;
}
