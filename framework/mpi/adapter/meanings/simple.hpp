// Calls that move no data: the plain ones, starting and ending MPI, pausing, and datatypes.
#pragma once

#include "framework/mpi/adapter/call.hpp"
#include "framework/mpi/adapter/detour.hpp"
#include "framework/mpi/adapter/lifecycle.hpp"

namespace mpitap::mpi {

template <Waiting Awaited>
struct Plain : Meaning {
    static constexpr bool plain = true;
    static constexpr bool essential = Awaited == Waiting::other;
    static constexpr Waiting waiting = Awaited;

    MPITAP_INLINE static Word run(Call& call, auto... arguments) {
        return call.finish(call.invoke<Word>(Awaited, arguments...));
    }
};

struct Init : Meaning {
    static int run(Call& call, auto... arguments) {
        lifecycle::starting();
        call.restart_clock();
        const int result = call.finish(call.invoke(Waiting::other, arguments...));
        if (result == MPI_SUCCESS)
            lifecycle::started(lifecycle::world_model);
        return result;
    }
};

struct SessionInit : Meaning {
    static int run(Call& call, auto info, auto handler, auto* session) {
        lifecycle::starting();
        call.restart_clock();
        const int result = call.finish(call.invoke(Waiting::other, info, handler, session));
        if (result == MPI_SUCCESS)
            lifecycle::started(bits_of(*session));
        return result;
    }
};

inline int finalize(Call& call, std::int64_t session, Waiting waiting, auto... arguments) {
    lifecycle::ending(session);
    call.restart_clock();
    const int result = call.finish(call.invoke(waiting, arguments...));
    if (result == MPI_SUCCESS)
        lifecycle::ended(session);
    return result;
}

struct Finalize : Meaning {
    static int run(Call& call) { return finalize(call, lifecycle::world_model, Waiting::finalize); }
};

struct SessionFinalize : Meaning {
    static int run(Call& call, auto* session) {
        return finalize(call, session != nullptr ? bits_of(*session) : 0, Waiting::other, session);
    }
};

struct Pcontrol : Meaning {
    /// The further words are for tools that take more arguments.
    static int run(Call& call, int level, auto... more) {
        const auto next = reinterpret_cast<int (*)(int, ...)>(call.site.next);
        const int result = call.finish(call.invoke_at(next, Waiting::nothing, level, more...));
        if (level == 0 || level == 1)
            process->set_paused(level == 0);
        return result;
    }
};

/// A handle may mean a new type once it has been committed or made by MPI_Type_dup.
template <int TypeIndex>
struct ForgetType : Meaning {
    static constexpr int changed_type = TypeIndex;

    static int run(Call& call, auto... arguments) {
        const int result = call.invoke(Waiting::nothing, arguments...);
        if (result == MPI_SUCCESS)
            datatypes::forget(*nth<TypeIndex>(arguments...));
        return call.finish(result);
    }
};

struct FreeType : Meaning {
    static int run(Call& call, MPI_Datatype* type) {
        // Beforehand, since freeing resets the handle and lets another thread have it.
        if (type != nullptr)
            datatypes::retire(*type);
        return call.finish(call.invoke(Waiting::nothing, type));
    }
};

/// Starts a request of which nothing more is known.
struct StartOther : Meaning {
    static int run(Call& call, auto... arguments) {
        const int result = call.invoke(Waiting::nothing, arguments...);
        if (result == MPI_SUCCESS)
            call.track(*from_end(arguments...), {Operation::other});
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
