/* reloader LIBRARY...: calls each one's `work` and unloads it, so the next takes its addresses. */
#include <dlfcn.h>
#include <mpi.h>
int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        void* library = dlopen(argv[i], RTLD_LAZY);
        ((int (*)(void))dlsym(library, "work"))();
        dlclose(library);
    }
    MPI_Finalize();
    return 0;
}
