#include "framework/runtime/own_libraries.hpp"

#include "framework/store/files.hpp"

#include <dlfcn.h>

namespace mpitap::runtime {

std::vector<LoadedObject> loaded_since_runtime() {
    static const char in_runtime = 0;
    std::vector<LoadedObject> objects;
    LoadedObject::for_each([&](const LoadedObject& object) {
        if (!objects.empty() || object.contains(&in_runtime))
            objects.push_back(object);
    });
    return objects;
}

void make_throwing_safe() {
    const auto library = LoadedObject::find([](const LoadedObject& object) {
        return object.symbol("__cxa_throw") != nullptr &&
               object.symbol("__cxa_begin_catch") != nullptr;
    });
    if (!library || dlsym(RTLD_DEFAULT, "__cxa_throw") == library->definition("__cxa_throw"))
        return;
    for (const LoadedObject& object : loaded_since_runtime())
        object.rebind("__cxa_throw", library->definition("__cxa_throw"));
}

void release_pages(const std::vector<LoadedObject>& objects) {
    // A debugger's breakpoints would go too.
    if (store::read_if_present("/proc/self/status").value_or("").contains("TracerPid:\t0\n"))
        for (const LoadedObject& object : objects)
            object.release_pages();
}

} // namespace mpitap::runtime
