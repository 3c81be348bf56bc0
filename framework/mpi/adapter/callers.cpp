#include "framework/mpi/adapter/callers.hpp"

#include "framework/mpi/adapter/unseen.hpp"
#include "framework/runtime/loaded_object.hpp"

#include <set>
#include <unwind.h>
#include <utility>

namespace mpitap::mpi {
namespace {

using runtime::CallSite;
using runtime::LoadedObject;
using runtime::SiteKey;
using runtime::Thread;

const char* name_of(int stub) {
    return entry->stubs[static_cast<std::size_t>(stub)].name.data();
}

bool is_binding(const LoadedObject& object) {
    return object.symbol("pmpi_init_") != nullptr || object.symbol("pmpi_init_f08_") != nullptr ||
           object.symbol("pmpir_init_f08_") != nullptr;
}

bool is_part_of_library(const LoadedObject& object) {
    const std::string file = std::filesystem::path(object.path()).filename();
    return object.contains(entry->mpi) || file.starts_with("mca_") || file.starts_with("libmca_");
}

/// A set of objects, by their base addresses.
class Objects {
public:
    bool add(const LoadedObject& object) {
        const std::scoped_lock lock(mutex_);
        return bases_.insert(object.base()).second;
    }
    bool has(const LoadedObject& object) {
        const std::scoped_lock lock(mutex_);
        return bases_.contains(object.base());
    }

private:
    std::mutex mutex_;
    std::set<std::uintptr_t> bases_;
};

/// Those whose PMPI imports lead to our wrappers.
Objects& followed() {
    static auto& instance = *new Objects;
    return instance;
}

/// Looks once at each binary, at the first call from it or from any other new one.
void look_for_unseen_imports(const void* caller) {
    static auto& examined = *new Objects;
    if (const auto object = LoadedObject::containing(caller); !object || examined.has(*object))
        return;
    std::vector<LoadedObject> fresh;
    LoadedObject::for_each([&](const LoadedObject& object) {
        if (examined.add(object))
            fresh.push_back(object);
    });
    for (const LoadedObject& object : fresh)
        if (!is_part_of_library(object) && !is_binding(object))
            note_unseen_imports(object);
}

/// Nothing if the call is the program's. Otherwise the function that the caller meant to reach.
std::optional<void*> foreign_target(const void* caller, int stub) {
    const auto object = LoadedObject::containing(caller);
    const int function = entry->stubs[static_cast<std::size_t>(stub)].function;
    // However MPI is started or ended, we have to know.
    if (!object || functions[static_cast<std::size_t>(function)].kind == Kind::setup)
        return std::nullopt;
    const bool passing_on = object->contains(reinterpret_cast<const void*>(&find_route)) ||
                            is_binding(*object) || followed().has(*object);
    // A tool behind us may make MPI calls of its own while it has one of the program's.
    const bool by_tool = Thread::current->call->waiting != runtime::Waiting::outside &&
                         object->path()[0] != '\0' && object->symbol("MPI_Init") != nullptr;
    if (!passing_on && !by_tool && !is_part_of_library(*object))
        return std::nullopt;
    if (stub != function || object->imports(name_of(stub)))
        return entry->next(stub);
    // The library cannot have called what it does not import: this is a callback's tail call.
    if (!passing_on)
        return std::nullopt;
    return library_symbol((std::string("P") + name_of(stub)).c_str());
}

/// A Fortran site's `next` is for the C call that the binding makes.
void* next_for_site(int stub, int function) {
    if (stub == function)
        return entry->next(stub);
    const auto binding = LoadedObject::containing(entry->next(stub));
    const bool reaches_tools =
        binding && is_binding(*binding) && binding->imports(name_of(function));
    return reaches_tools ? entry->next(function)
                         : library_symbol((std::string("P") + name_of(function)).c_str());
}

struct ToolFrame {
    int function;
    const void* caller;
};

/// If `caller` is inside a PMPI tool's wrapper: which wrapper, and who called that.
std::optional<ToolFrame> enclosing_tool_wrapper(const void* caller) {
    static const auto& wrappers = *[] {
        auto* found = new std::map<std::uintptr_t, int>;
        LoadedObject::find([&](const LoadedObject& object) {
            if (object.contains(entry))
                return true;
            for (const Stub& stub : entry->stubs)
                if (const void* start = object.definition(stub.name.data()))
                    (*found)[reinterpret_cast<std::uintptr_t>(start)] = stub.function;
            return false;
        });
        return found;
    }();
    struct Walk {
        const void* caller;
        std::optional<LoadedObject> tool;
        bool reached = false;
        int inside = -1;
        std::optional<ToolFrame> outermost{};
    } walk{caller, LoadedObject::containing(caller)};
    if (!walk.tool)
        return std::nullopt;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* data) {
            auto& state = *static_cast<Walk*>(data);
            const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
            if (!(state.reached |= address == state.caller))
                return _URC_NO_REASON;
            if (state.inside >= 0)
                state.outermost = ToolFrame{std::exchange(state.inside, -1), address};
            if (!state.tool->contains(address))
                return _URC_END_OF_STACK;
            if (const auto wrapper = wrappers.find(_Unwind_GetRegionStart(frame));
                wrapper != wrappers.end())
                state.inside = wrapper->second;
            return _URC_NO_REASON;
        },
        &walk);
    return walk.outermost;
}

Route known_route(const Thread& thread, std::uint64_t key) {
    if (const CallSite* foreign = thread.sites.find(key | SiteKey::foreign))
        return {nullptr, foreign->next};
    return {thread.sites.find(key | thread.pause_flag()), nullptr};
}

/// mpi4py ends its exit handler and some callbacks with a jump into MPI, so that the call seems to
/// come from the interpreter or from the library.
bool is_tail_call_of_mpi4py(const void* caller, int stub) {
    const auto object = python::module_size != 0 ? LoadedObject::containing(caller) : std::nullopt;
    return object && !object->imports(name_of(stub)) &&
           (object->symbol("Py_GetVersion") != nullptr || is_part_of_library(*object));
}

[[gnu::noinline]] Route python_route(Thread& thread, int function) {
    const std::uint64_t key = python_key(thread, function);
    if (CallSite* site = thread.sites.find(key))
        return {site, nullptr};
    return {&process->add_site(thread, key, name_of(function),
                               functions[static_cast<std::size_t>(function)].kind,
                               entry->next(function)),
            nullptr};
}

[[gnu::noinline]] Route new_route(const void* caller, int stub, int function) {
    Thread& thread = process->this_thread();
    const Kind kind = functions[static_cast<std::size_t>(function)].kind;
    if (const auto tool = entry->tool_ahead ? enclosing_tool_wrapper(caller) : std::nullopt) {
        if (tool->function != function && kind != Kind::setup)
            return {nullptr, entry->next(stub)};
        caller = tool->caller;
    }
    const std::uint64_t key = SiteKey::of(caller, static_cast<std::uint64_t>(function));
    if (const Route route = known_route(thread, key);
        route.site != nullptr || route.next != nullptr)
        return route;
    look_for_unseen_imports(caller);
    if (python::follow(caller))
        return python_route(thread, function);
    if (const auto target = foreign_target(caller, stub)) {
        process->add_site(thread, key | SiteKey::foreign, name_of(function), kind, *target);
        return {nullptr, *target};
    }
    if (stub == function && is_tail_call_of_mpi4py(caller, stub))
        return python_route(thread, function);
    return {&process->add_site(thread, key | thread.pause_flag(), name_of(function), kind,
                               next_for_site(stub, function)),
            nullptr};
}

} // namespace

Route find_route(const void* caller, int stub) noexcept {
    Thread& thread = *Thread::current;
    if (thread.handed != nullptr && SiteKey::function(thread.handed->key) == stub)
        return {std::exchange(thread.handed, nullptr), nullptr};
    if ((thread.key_flags.load(std::memory_order_relaxed) & SiteKey::recheck) != 0) [[unlikely]]
        guarded([&] { process->drop_unloaded_sites(thread); });
    const int function = entry->stubs[static_cast<std::size_t>(stub)].function;
    Route route = known_route(thread, SiteKey::of(caller, static_cast<std::uint64_t>(function)));
    if (route.site == nullptr && route.next == nullptr && !guarded([&] {
            const bool has_own_state = thread.call != nullptr;
            route = python::is_followed(caller) && has_own_state
                        ? python_route(thread, function)
                        : new_route(caller, stub, function);
        }))
        route.next = entry->next(stub);
    return route;
}

CallSite* own_twin(const CallSite& site) noexcept {
    Thread& thread = *Thread::current;
    CallSite* twin = thread.sites.find(site.key);
    if (twin == nullptr)
        guarded([&] {
            twin = &process->add_site(thread, site.key, site.function, site.kind, site.destination);
        });
    return twin;
}

void follow_binding(const void* fortran_function) {
    static const auto& wrappers = *[] {
        auto* by_name = new std::unordered_map<std::string_view, void*>;
        for (int function = 0; const Function& description : functions) {
            if (!description.plain)
                by_name->emplace(name_of(function), description.wrapper);
            ++function;
        }
        return by_name;
    }();
    LoadedObject::for_each([&](const LoadedObject& object) {
        if ((!is_binding(object) && !object.contains(fortran_function)) ||
            object.contains(entry->mpi) || !followed().add(object))
            return;
        object.for_each_import([&](const LoadedObject::Import& import) {
            if (const auto wrapper = wrappers.find(import.name + 1);
                import.name[0] == 'P' && wrapper != wrappers.end())
                object.store(import.slot, wrapper->second);
        });
    });
}

} // namespace mpitap::mpi
