/* odd_names NAME...: gives each name to a communicator and to a probe event. */
#include <mpi.h>
#include <mpitap/probe.h>

MPITAP_DECLARE_EVENT(odd, name, "", "A name", "%s");

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        MPI_Comm named;
        MPI_Comm_dup(MPI_COMM_WORLD, &named);
        MPI_Comm_set_name(named, argv[i]);
        MPI_Barrier(named); /* </script><script>alert(1)</script><!-- SITE barrier */
        MPITAP_EVENT(odd, name, argv[i]);
    }
    MPI_Finalize();
    return 0;
}
