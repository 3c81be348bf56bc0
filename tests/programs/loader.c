/* loader LIBRARY...: loads each privately and calls its main, as an interpreter does a plugin. */
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
    for (int i = 1; i < argc; i++) {
        void* library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) {
            (void)fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        if (((int (*)(int, char**))dlsym(library, "main"))(1, argv) != 0)
            return 1;
    }
    return 0;
}
