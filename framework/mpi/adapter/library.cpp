#include "framework/mpi/adapter/library.hpp"

#include "framework/runtime/loaded_object.hpp"

namespace mpitap::mpi {

using runtime::LoadedObject;

void* library_symbol(const char* name) {
    static const LoadedObject library = *LoadedObject::containing(entry->mpi);
    return library.definition(name);
}

void* global_symbol(const char* name) {
    const auto owner = LoadedObject::find(
        [&](const LoadedObject& object) { return object.symbol(name) != nullptr; });
    return owner ? owner->definition(name) : nullptr;
}

} // namespace mpitap::mpi
