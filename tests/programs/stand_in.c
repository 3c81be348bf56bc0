/* A serial stand-in for MPI, as numerical libraries ship: no profiling interface, own handles. */
int MPI_Init(void* argc, void* argv) {
    return argc != argv;
}
int MPI_Comm_rank(int comm, int* rank) {
    *rank = comm;
    return 0;
}
