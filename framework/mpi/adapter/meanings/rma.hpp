// One-sided communication.
#pragma once

#include "framework/mpi/adapter/meanings/collective.hpp"

namespace mpitap::mpi {

using Step = Synchronize::Step;

struct AccessMeaning : Meaning {
    static constexpr bool essential = false;

    /// `measure` is asked only after success, and not for MPI_PROC_NULL.
    template <class... Arguments>
    MPITAP_INLINE static int access(Call& call, int target, auto measure, Arguments... arguments) {
        constexpr bool has_request = ends_in_request<Arguments...>;
        const int result = call.invoke(Waiting::other, arguments...);
        if (result == MPI_SUCCESS && target != MPI_PROC_NULL) [[likely]] {
            const Volume moved = measure();
            call.bytes_sent = moved.sent;
            call.bytes_received = moved.received;
            if (call.site.wants<Access>()) {
                const Comm& window =
                    communicators::of_window(from_end<has_request ? 1 : 0>(arguments...));
                call.site.emit(
                    Access{&window, window.world_rank(target), moved.sent, moved.received});
            }
            if constexpr (has_request)
                call.track(*from_end(arguments...), {Operation::other});
        }
        return call.finish(result);
    }
};

enum class Direction { out, in };

template <Direction Way>
struct Transfer : AccessMeaning {
    MPITAP_INLINE static int run(Call& call, auto* buffer, auto count, MPI_Datatype type,
                                 int target, auto... rest) {
        const auto measure = [&]() __attribute__((always_inline)) {
            const std::int64_t size = datatypes::bytes(count, type);
            return Way == Direction::out ? Volume{size, 0} : Volume{0, size};
        };
        return access(call, target, measure, buffer, count, type, target, rest...);
    }
};

struct GetAccumulate : AccessMeaning {
    static int run(Call& call, const void* out, auto count, MPI_Datatype type, void* in,
                   auto in_count, MPI_Datatype in_type, int target, auto... rest) {
        const auto measure = [&] {
            return Volume{nth<3>(rest...) != MPI_NO_OP ? datatypes::bytes(count, type) : 0,
                          datatypes::bytes(in_count, in_type)};
        };
        return access(call, target, measure, out, count, type, in, in_count, in_type, target,
                      rest...);
    }
};

struct FetchAndOp : AccessMeaning {
    static int run(Call& call, const void* out, void* in, MPI_Datatype type, int target,
                   MPI_Aint displacement, MPI_Op op, MPI_Win window) {
        const auto measure = [&] {
            const std::int64_t size = datatypes::bytes(1, type);
            return Volume{op != MPI_NO_OP ? size : 0, size};
        };
        return access(call, target, measure, out, in, type, target, displacement, op, window);
    }
};

struct CompareAndSwap : AccessMeaning {
    static int run(Call& call, const void* out, const void* compared, void* in, MPI_Datatype type,
                   int target, MPI_Aint displacement, MPI_Win window) {
        const auto measure = [&] {
            return Volume{datatypes::bytes(2, type), datatypes::bytes(1, type)};
        };
        return access(call, target, measure, out, compared, in, type, target, displacement, window);
    }
};

MPITAP_INLINE int synchronized(Call& call, int result, MPI_Win handle, Step step,
                               int target = MPI_ANY_SOURCE, bool opens_epoch = true) {
    if (result == MPI_SUCCESS && target != MPI_PROC_NULL && call.site.wants<Synchronize>()) {
        const Comm& window = communicators::of_window(handle);
        call.site.emit(Synchronize{&window, step, opens_epoch, window.peer(target), call.ticks});
    }
    return call.finish(result);
}

template <Step What, int TargetIndex = -1>
struct Sync : Meaning {
    MPITAP_INLINE static int run(Call& call, auto... arguments) {
        const int result = call.invoke(Waiting::other, arguments...);
        if constexpr (TargetIndex >= 0)
            return synchronized(call, result, from_end(arguments...), What,
                                nth<TargetIndex>(arguments...));
        else
            return synchronized(call, result, from_end(arguments...), What);
    }
};

struct Fence : Meaning {
    static int run(Call& call, int assertion, MPI_Win window) {
        call.now.communicator = bits_of(window);
        const int result = call.invoke(Waiting::collective, assertion, window);
        if (result == MPI_SUCCESS)
            call.meet(communicators::of_window(window));
        return synchronized(call, result, window, Step::fence, MPI_ANY_SOURCE,
                            (assertion & MPI_MODE_NOSUCCEED) == 0);
    }
};

struct TestExposure : Meaning {
    static int run(Call& call, MPI_Win window, int* flag) {
        const int result = call.invoke(Waiting::poll, window, flag);
        return synchronized(call, result, window,
                            result == MPI_SUCCESS && *flag != 0 ? Step::wait : Step::other);
    }
};

template <std::size_t CommIndex, int SizeIndex = -1>
struct CreateWindow : Meaning {
    static int run(Call& call, auto... arguments) {
        const auto add = [&](Comm& parent) {
            Expose event{&communicators::add_window(*from_end(arguments...), {call.site, &parent}),
                         0, true};
            if constexpr (SizeIndex >= 0)
                event.bytes = nth<SizeIndex>(arguments...);
            call.site.emit(event);
        };
        return collectively(call, Waiting::collective, nth<CommIndex>(arguments...), add,
                            arguments...);
    }
};

/// MPI_Win_attach, and MPI_Win_detach, which has no size.
struct Attach : Meaning {
    static int run(Call& call, MPI_Win handle, auto* base, auto... size) {
        const int result = call.invoke(Waiting::nothing, handle, base, size...);
        if (result == MPI_SUCCESS) {
            Comm& window = communicators::of_window(handle);
            call.site.emit(
                Expose{&window, communicators::attach(window, base, (0 + ... + size)), false});
        }
        return call.finish(result);
    }
};

struct FreeWindow : Meaning {
    static int run(Call& call, MPI_Win* handle) {
        MPI_Win before = handle != nullptr ? *handle : MPI_Win{};
        Comm* window = communicators::windows.find(bits_of(before));
        communicators::mark_closing(window);
        call.now.communicator = bits_of(before);
        const int result = call.invoke(Waiting::collective, handle);
        if (result == MPI_SUCCESS && window != nullptr) {
            call.meet(*window);
            communicators::remove(communicators::windows, bits_of(before), window);
        }
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
