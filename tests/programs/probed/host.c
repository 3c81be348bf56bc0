/* Three times: loads plugin.so, runs its work on four threads, and unloads it. */
#include <dlfcn.h>
#include <pthread.h>

int main(void) {
    for (int round = 0; round < 3; round++) {
        void* plugin = dlopen("./plugin.so", RTLD_NOW);
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], nullptr, (void* (*)(void*))dlsym(plugin, "work"),
                           (void*)50000);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], nullptr);
        if (dlclose(plugin) != 0 || dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) != nullptr)
            return 1;
    }
    return 0;
}
