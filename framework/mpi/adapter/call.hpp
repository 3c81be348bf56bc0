// One call of the program's, from entry to return. Everything here is the hot path.
#pragma once

#include "framework/mpi/adapter/callers.hpp"
#include "framework/mpi/adapter/datatypes.hpp"
#include "framework/mpi/adapter/requests.hpp"

#include <tuple>

#define MPITAP_INLINE [[gnu::always_inline]] inline

namespace mpitap::mpi {

using runtime::Waiting;

/// Every MPI argument and result travels in one general register or stack slot.
using Word = std::uintptr_t;

class Call {
public:
    MPITAP_INLINE explicit Call(runtime::CallSite& at)
        : site(at), thread(*runtime::Thread::current), now(*thread.call),
          nested_(now.waiting != Waiting::outside) {
        if (nested_) [[unlikely]]
            nested_ = suspend(thread);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    /// Also runs when the program's error handler throws.
    MPITAP_INLINE ~Call() {
        now.waiting = Waiting::outside;
        if (nested_) [[unlikely]]
            thread.resume_call();
    }

    /// Calls the library. Details for `hang` are set in `now` beforehand.
    template <class Result = int, class... Arguments>
    MPITAP_INLINE Result invoke(Waiting waiting, Arguments... arguments) {
        return time(waiting, [&]() __attribute__((always_inline)) {
            return reinterpret_cast<Result (*)(Arguments...)>(site.next)(arguments...);
        });
    }

    template <class Action>
    MPITAP_INLINE auto time(Waiting waiting, Action action) {
        site.count_entry();
        site.emit(Enter{});
        now.site = site.id;
        now.entered_at.ticks = leave.began = thread.now();
        now.waiting = waiting;
        const auto result = action();
        leave.ended = thread.now();
        return result;
    }

    /// Tells the modules that the call is over, and hands `result` back.
    template <class Result>
    MPITAP_INLINE Result finish(Result result) {
        site.emit(leave);
        return result;
    }

    /// Notes the call as the communicator's next collective operation.
    MPITAP_INLINE void enter_collective(const Comm& comm) {
        now.communicator = comm.slot;
        comm.row->site = site.id;
        ++comm.row->collectives;
    }

    MPITAP_INLINE void track(MPI_Request request, const Pending& pending) {
        if (!abi::is_placeholder(request))
            requests.add(bits_of(request), site, pending, [](Request&) {});
    }

    /// Copies the handles to where `hang` sees them. Null if none of them can have a record.
    MPITAP_INLINE const std::int64_t* keep_handles(int count, const MPI_Request* list) {
        const runtime::Thread::Workspace& room = thread.workspace;
        const auto size = static_cast<std::uint32_t>(count);
        if (requests.empty() || count <= 0 || list == nullptr ||
            (size > room.capacity && !make_room(thread, size))) {
            now.requests = {};
            return nullptr;
        }
        std::int64_t* handles = room.handles;
        for (std::uint32_t i = 0; i < size; ++i)
            handles[i] = bits_of(list[i]);
        now.requests = {room.record, size};
        return handles;
    }

    runtime::CallSite& site;
    runtime::Thread& thread;
    runtime::CurrentCall& now;
    Leave leave{};

private:
    [[gnu::noinline, gnu::cold]] static bool suspend(runtime::Thread& thread) noexcept {
        return guarded([&] { thread.suspend_call(); });
    }

    [[gnu::noinline, gnu::cold]] static bool make_room(runtime::Thread& thread,
                                                       std::size_t size) noexcept {
        return guarded([&] { thread.reserve_workspace(size); });
    }

    bool nested_;
};

/// What a class in meanings/ is unless it says otherwise. Each has `run(Call&, arguments...)`.
struct Meaning {
    static constexpr bool plain = false;
    static constexpr bool essential = true;
    static constexpr Waiting waiting = Waiting::nothing;

    /// Runs after a call that was not the program's own, too.
    static void after_foreign(auto... /*arguments*/) {}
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

/// A communicator with which a call has just succeeded.
MPITAP_INLINE Comm& confirmed(Comm& found, MPI_Comm handle) {
    return &found != &communicators::unknown ? found : communicators::adopt(handle);
}

/// The program's status, or ours if it has none.
class Status {
public:
    MPITAP_INLINE explicit Status(MPI_Status* given)
        : status_(given != MPI_STATUS_IGNORE ? given : &own_) {}
    Status(const Status&) = delete;
    Status& operator=(const Status&) = delete;

    MPI_Status* get() const { return status_; }

private:
    MPI_Status own_;
    MPI_Status* status_;
};

} // namespace mpitap::mpi
