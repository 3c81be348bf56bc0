// A stub's first call: finds the real function, starts the adapter, and fills the slot.
#include "framework/mpi/entry/loading.hpp"
#include "framework/mpi/entry/stubs.hpp"
#include "framework/mpi/families.hpp"

#include <cerrno>
#include <climits>
#include <cstdio>
#include <dlfcn.h>
#include <unistd.h>
#include <utility>

extern "C" {
void* mpitap_fortran_wrapper = nullptr;
}

namespace mpitap::mpi {
namespace {

using runtime::LoadedObject;

EntryLibrary entry_library{};
const Adapter* adapter = nullptr;
std::array<void*, stub_count> next_definitions{};

/// Looks as the loader would for the object that contains `address`, without this library.
void* look_up(const char* name, const void* address) {
    if (void* global = dlsym(RTLD_NEXT, name))
        return global;
    const auto object = LoadedObject::containing(address);
    void* handle = object ? dlopen(object->path(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void* local = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (handle != nullptr)
        dlclose(handle);
    dlerror(); // The program must not find our failures there.
    return local;
}

/// For a caller that cannot see the name itself: it made a tail call, or was handed a pointer.
void* any_definition(const char* name) {
    void* found = nullptr;
    LoadedObject::for_each([&](const LoadedObject& object) {
        void* here = is_this_library(object) ? nullptr : object.definition(name);
        if (here != nullptr && (found == nullptr || is_mpi_library(object)))
            found = here;
    });
    return found;
}

void* next_definition(int stub) {
    if (next_definitions[stub] == nullptr)
        next_definitions[stub] = look_up(stubs[stub].name.data(), entry_library.mpi);
    return next_definitions[stub];
}

const Adapter* open_adapter() {
    void* runtime = load_runtime();
    if (runtime == nullptr)
        return nullptr;
    const LoadedObject mpi = *LoadedObject::containing(entry_library.mpi);
    std::array<char, std::size_t{2} * PATH_MAX> reason{};
    const char* family = family_of([&](const char* name) { return mpi.definition(name); });
    if (family == nullptr)
        (void)std::snprintf(reason.data(), reason.size(), "%s %s", mpi.path(), unknown_family);
    else if (void* library = load_beside("adapter_", family))
        return reinterpret_cast<OpenAdapter*>(dlsym(library, open_adapter_symbol))(entry_library);
    else
        (void)std::snprintf(reason.data(), reason.size(),
                            "mpitap was not built for %s; configure it with --with-mpi=MPICC (%s)",
                            mpi.path(), dlerror());
    reinterpret_cast<void (*)(const char*)>(dlsym(runtime, "mpitap_decline"))(reason.data());
    return nullptr;
}

/// True if `mpi` is the library being observed: the first that the program calls.
bool start_once(const void* mpi) {
    with_loader_lock([&] {
        if (entry_library.mpi != nullptr)
            return;
        entry_library = {stubs, next_definition, mpi, tool_ahead()};
        starting = true;
        adapter = open_adapter();
        starting = false;
        if (adapter != nullptr)
            mpitap_fortran_wrapper = adapter->fortran_wrapper;
    });
    return entry_library.mpi == mpi;
}

void* destination(int stub) {
    void* wrapper = nullptr;
    if (adapter != nullptr && stubs[stub].function == stub)
        wrapper = adapter->wrapper(stub);
    else if (adapter != nullptr && adapter->wraps_fortran(stub))
        wrapper = mpitap_stub_code[stub].fortran.data();
    return wrapper != nullptr ? wrapper : next_definitions[stub];
}

/// Unlike a PMPI tool, a stand-in has an MPI_Init that cannot reach a library's.
bool in_stand_in(const void* function) {
    const auto object = LoadedObject::containing(function);
    return object && !is_mpi_library(*object) && object->symbol("MPI_Init") != nullptr &&
           !object->imports("PMPI_Init") && !object->imports("PMPI_Init_thread") &&
           !object->imports("dlsym");
}

/// Spares the caller's object from coming through `bind` again.
void settle_imports(const void* caller, int stub, void* target) {
    const StubCode& code = mpitap_stub_code[stub];
    if (const auto object = LoadedObject::containing(caller))
        object->for_each_import([&](const LoadedObject::Import& import) {
            if (*import.slot != target &&
                (*import.slot == code.bind.data() || *import.slot == code.jump.data()))
                object->store(import.slot, target);
        });
}

} // namespace

void notice_unloading() {
    static unsigned long long unloaded = 0;
    const auto has_grown = [](dl_phdr_info* info, std::size_t, void*) {
        return std::exchange(unloaded, info->dlpi_subs) != info->dlpi_subs ? 1 : -1;
    };
    if (dl_iterate_phdr(has_grown, nullptr) == 1 && adapter != nullptr)
        adapter->recheck_sites();
}

void* mpitap_bind(int stub, const void* caller) {
    const int saved_errno = errno;
    const char* name = stubs[stub].name.data();
    void* target = look_up(name, caller);
    if (target == nullptr)
        target = any_definition(name);
    if (target == nullptr) {
        dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
                program_invocation_name, name);
        _exit(127);
    }

    // A serial stand-in's calls go straight to it, and leave the slot to a real MPI.
    const void* mpi = look_up("PMPI_Init", target);
    if (mpi != nullptr && !in_stand_in(target) && start_once(mpi)) {
        next_definitions[stub] = adapter != nullptr ? adapter->stand_in(stub, target) : target;
        target = destination(stub);
        __atomic_store_n(&mpitap_slots[stub], target, __ATOMIC_RELEASE);
        settle_imports(caller, stub, mpitap_stub_code[stub].jump.data());
    } else {
        settle_imports(caller, stub, target);
    }
    errno = saved_errno;
    return target;
}

} // namespace mpitap::mpi
