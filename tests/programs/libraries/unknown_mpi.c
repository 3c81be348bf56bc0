/* An MPI with a profiling interface and an ABI of its own. */
#ifndef VERSION
#define VERSION (-1)
#endif

int PMPI_Init(void* argc, void* argv) {
    return argc != argv;
}
int MPI_Init(void* argc, void* argv) {
    return PMPI_Init(argc, argv);
}
int MPI_Comm_rank(int comm, int* rank) {
    *rank = comm;
    return 0;
}
/* A library of MPI 5 that lacks the standard ABI gives -1. */
int PMPI_Abi_get_version(int* major, int* minor) {
    *major = *minor = VERSION;
    return 0;
}
