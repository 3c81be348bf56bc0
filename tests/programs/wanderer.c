/* Opens ./library.so, leaves the directory, and only then lets the library start MPI. */
#include <dlfcn.h>
#include <unistd.h>
int main(int argc, char** argv) {
    void* library = dlopen("./library.so", RTLD_NOW);
    if (!library || chdir("elsewhere") != 0)
        return 1;
    return ((int (*)(int, char**))dlsym(library, "main"))(argc, argv);
}
