#include "framework/mpi/adapter/tool/stand_ins.hpp"

#include "framework/mpi/adapter/tool/access.hpp"
#include "framework/mpi/adapter/tool/served.hpp"

namespace mpitap::mpi::tool {
namespace {

/// The program's own count of MPI_T_init_thread, since MPICH's includes ours.
std::atomic<int> users = 0;
std::atomic<bool> concurrent = false;

/// A program that has not started MPI_T gets what it would if we had not either.
bool is_started() {
    int count = 0;
    return users > 0 || is_started_by_library() ||
           (is_bypassed() && MPITAP_PMPI(T_pvar_get_num)(&count) == MPI_SUCCESS);
}

/// `Tag` keeps apart the functions that are served alike, since each has its own `next`.
template <int Tag, auto Serve>
struct Serving;

template <int Tag, class... Arguments, int (*Serve)(int (*)(Arguments...), Arguments...)>
struct Serving<Tag, Serve> {
    static int call(Arguments... arguments) noexcept {
        const std::scoped_lock lock(mutex);
        int result = MPI_T_ERR_NOT_INITIALIZED;
        if (is_started() && !guarded([&] {
                result = Serve(reinterpret_cast<int (*)(Arguments...)>(next), arguments...);
            }))
            return MPI_T_ERR_MEMORY;
        return result;
    }

    static inline void* next = nullptr;
};

/// For a function that we add nothing to. It takes no lock, as an event's callback may call it.
template <int Function, class Signature>
struct Passing;

template <int Function, class... Arguments>
struct Passing<Function, int(Arguments...)> {
    static int call(Arguments... arguments) {
        return is_started() ? reinterpret_cast<int (*)(Arguments...)>(next)(arguments...)
                            : MPI_T_ERR_NOT_INITIALIZED;
    }

    static inline void* next = nullptr;
};

struct Starting {
    static int call(int required, int* provided) {
        const std::scoped_lock lock(mutex);
        before_program_starts();
        const int result = reinterpret_cast<decltype(&call)>(next)(required, provided);
        if (result == MPI_SUCCESS) {
            ++users;
            concurrent = concurrent || required == MPI_THREAD_MULTIPLE;
        }
        return result;
    }

    static inline void* next = nullptr;
};

int finalize(int (*next)()) {
    const int result = next();
    if (result == MPI_SUCCESS && users > 0)
        --users;
    return result;
}

template <class StandIn>
void* in_front_of(void* next) {
    StandIn::next = next;
    return reinterpret_cast<void*>(&StandIn::call);
}

using Install = void* (*)(void* next);

/// Null for a function that is not served.
Install serving(std::string_view function) {
#define MPITAP_SERVE_BY(name, by) {"MPI_T_" #name, in_front_of<Serving<__LINE__, (by)>>}
#define MPITAP_SERVE(name) MPITAP_SERVE_BY(name, served::name)
    const std::initializer_list<std::pair<std::string_view, Install>> all{
        {"MPI_T_init_thread", in_front_of<Starting>},
        MPITAP_SERVE_BY(finalize, finalize),
        MPITAP_SERVE(pvar_get_num),
        MPITAP_SERVE(pvar_get_info),
        MPITAP_SERVE(pvar_get_index),
        MPITAP_SERVE(pvar_handle_alloc),
        MPITAP_SERVE(pvar_handle_free),
        MPITAP_SERVE(pvar_session_free),
        MPITAP_SERVE(pvar_start),
        MPITAP_SERVE(pvar_stop),
        MPITAP_SERVE(pvar_reset),
        MPITAP_SERVE(pvar_read),
        MPITAP_SERVE(pvar_readreset),
        MPITAP_SERVE(pvar_write),
        MPITAP_SERVE(category_get_num),
        MPITAP_SERVE(category_get_info),
        MPITAP_SERVE(category_get_index),
        MPITAP_SERVE(category_get_pvars),
        MPITAP_SERVE(category_get_categories),
        MPITAP_SERVE_BY(category_get_cvars, served::category_get_others),
        MPITAP_SERVE_BY(category_get_events, served::category_get_others),
        MPITAP_SERVE(category_get_num_events),
        MPITAP_SERVE(category_changed),
    };
#undef MPITAP_SERVE
#undef MPITAP_SERVE_BY
    for (const auto& [name, install] : all)
        if (name == function)
            return install;
    return nullptr;
}

template <int Function, class Signature, bool IsOfToolInterface>
constexpr Install passing_for() {
    if constexpr (IsOfToolInterface)
        return in_front_of<Passing<Function, Signature>>;
    else
        return nullptr;
}

/// Null for a function that is not MPI_T's.
Install passing(int function) {
    switch (function) {
#define MPITAP_WRAPPER(number, name, ...)                                                          \
    case number:                                                                                   \
        return passing_for<number, decltype(name), std::string_view(#name).starts_with("MPI_T_")>();
#include "wrappers.def"
#undef MPITAP_WRAPPER
    default:
        return nullptr;
    }
}

} // namespace

void* stand_in(int function, void* next) {
    if (!process->serves_variables())
        return next;
    Install install = serving(entry->stubs[static_cast<std::size_t>(function)].name.data());
    if (install == nullptr)
        install = passing(function);
    return install != nullptr ? install(next) : next;
}

bool is_bypassed() {
    return runtime::LoadedObject::find([](const runtime::LoadedObject& object) {
               return !object.contains(entry->mpi) && object.imports("PMPI_T_init_thread");
           })
        .has_value();
}

bool is_used_concurrently() {
    return concurrent;
}

} // namespace mpitap::mpi::tool
