// One call of the program's, from entry to return. Everything here is the hot path: what can wait
// until the library has returned does, so that the arguments need not leave their registers.
#pragma once

#include "framework/mpi/adapter/callers.hpp"
#include "framework/mpi/adapter/datatypes.hpp"
#include "framework/mpi/adapter/requests.hpp"

#include <tuple>
#include <utility>

#define MPITAP_INLINE [[gnu::always_inline]] inline

namespace mpitap::mpi {

using runtime::Waiting;

class Call {
public:
    /// The entry time is already in the thread's CurrentCall.
    MPITAP_INLINE Call(runtime::CallSite& at, runtime::CurrentCall& current)
        : site(at), now(current) {}

    /// Calls the library. Details for `hang` are set in `now` beforehand.
    template <class Result = int, class... Arguments>
    MPITAP_INLINE Result invoke(Waiting waiting, Arguments... arguments) {
        return invoke_at(reinterpret_cast<Result (*)(Arguments...)>(site.next), waiting,
                         arguments...);
    }

    MPITAP_INLINE auto invoke_at(auto function, Waiting waiting, auto... arguments) {
        const Inside inside(*this, waiting);
        const auto result = function(arguments...);
        ticks = site.read_clock() - now.entered_at.ticks;
        return result;
    }

    /// Tells the modules that the call is over, and hands `result` back.
    template <class Result>
    MPITAP_INLINE Result finish(Result result) {
        now.seconds.ticks += ticks;
        site.emit(Leave{ticks, bytes_sent, bytes_received, now.entered_at.ticks});
        return result;
    }

    /// After slow work of our own, which is not the call's time.
    void restart_clock() { now.entered_at.ticks = site.read_clock(); }

    MPITAP_INLINE void track(MPI_Request request, const Pending& pending) {
        if (!abi::is_placeholder(request))
            announce(requests.add(bits_of(request), site, pending), role_of(pending.operation));
    }

    /// Tells the modules of a request that this call has started. A receive's is told by
    /// announce_receive().
    MPITAP_INLINE void announce(Request* request, Begin::Role role) {
        if (site.wants<Begin>() && request != nullptr)
            site.emit(Begin{number(*request), role, nullptr, unknown32, unknown32});
    }

    MPITAP_INLINE void announce_receive(Request* request, Comm& comm, int rank, int tag,
                                        Begin::Role role = Begin::Role::receive) {
        if (request == nullptr)
            return;
        request->comm = &comm;
        site.emit(Begin{number(*request), role, &comm, comm.peer(rank),
                        tag != MPI_ANY_TAG ? tag : any_tag});
    }

    /// Counts an operation that every member of `comm` takes part in, which has returned.
    MPITAP_INLINE void meet(const Comm& comm, std::int64_t sent = 0, std::int64_t received = 0) {
        comm.row->site = site.id;
        site.emit(Meet{&comm, ++comm.row->collectives, sent, received});
    }

    /// Copies the handles to where `hang` sees them. Null if none of them can have a record.
    MPITAP_INLINE const std::int64_t* keep_handles(int count, const MPI_Request* list) {
        runtime::Thread& thread = *runtime::Thread::current;
        const auto size = static_cast<std::uint32_t>(count);
        if (list == nullptr || count <= 0 || all_placeholders(count, list) ||
            (size > runtime::Thread::Workspace::least_capacity &&
             size > thread.workspace.capacity && !make_room(thread, size))) {
            now.requests.count = 0; // Only now, as a loop of polls may be killed at any point.
            return nullptr;
        }
        std::int64_t* handles = thread.workspace.handles;
        if (size <= few_handles) [[likely]] {
#pragma GCC unroll 4
            for (std::uint32_t i = 0; i < size; ++i)
                handles[i] = bits_of(list[i]);
        } else {
#pragma omp simd simdlen(8)
            for (std::size_t i = 0; i < size; ++i)
                handles[i] = bits_of(list[i]);
        }
        now.requests.count = size;
        if (handles == nullptr)
            std::unreachable();
        return handles;
    }

    runtime::CallSite& site;
    runtime::CurrentCall& now;
    std::int64_t ticks = 0;
    std::int64_t bytes_sent = 0;
    std::int64_t bytes_received = 0;

private:
    static constexpr std::uint32_t few_handles = 4;

    /// Ends even if the program's error handler throws.
    class Inside {
    public:
        MPITAP_INLINE Inside(Call& call, Waiting waiting) : now_(call.now) {
            call.site.count_entry();
            now_.site = call.site.id;
            now_.waiting = waiting;
        }
        MPITAP_INLINE ~Inside() { now_.waiting = Waiting::outside; }

    private:
        runtime::CurrentCall& now_;
    };

    MPITAP_INLINE static std::int64_t number(Request& request) {
        return request.number = ++runtime::Thread::current->last_request;
    }

    [[gnu::noinline, gnu::cold]] static bool make_room(runtime::Thread& thread,
                                                       std::size_t size) noexcept {
        return guarded([&] { thread.reserve_workspace(size); });
    }

    /// From the end, as the first of a list are the likeliest to have completed.
    MPITAP_INLINE static bool all_placeholders(int count, const MPI_Request* list) {
        while (count > 0 && abi::is_placeholder(list[count - 1]))
            --count;
        return count == 0;
    }
};

/// What a class in meanings/ is unless it says otherwise. Each has `run(Call&, arguments...)`.
/// Function explains the members.
struct Meaning {
    static constexpr bool plain = false;
    static constexpr Waiting waiting = Waiting::nothing;
    static constexpr bool essential = true;
    static constexpr int changed_type = -1;
};

template <std::size_t Index>
MPITAP_INLINE auto nth(auto... arguments) {
    return std::get<Index>(std::tuple(arguments...));
}

/// Counting back, where the last is 0.
template <std::size_t Index = 0>
MPITAP_INLINE auto from_end(auto... arguments) {
    return nth<sizeof...(arguments) - 1 - Index>(arguments...);
}

/// For functions whose non-blocking form differs by ending in a request.
template <class... Arguments>
constexpr bool ends_in_request =
    std::is_same_v<decltype(from_end(std::declval<Arguments>()...)), MPI_Request*>;

/// The program's status, or `own` if it has none.
MPITAP_INLINE MPI_Status* status_or(MPI_Status* given, MPI_Status& own) {
    return given != MPI_STATUS_IGNORE ? given : &own;
}

} // namespace mpitap::mpi
