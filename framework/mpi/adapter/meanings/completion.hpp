// Waiting for, testing and freeing requests.
#pragma once

#include "framework/mpi/adapter/meanings/point_to_point.hpp"

namespace mpitap::mpi {

/// The request under `handle` is over. `status` is null if nothing is known to have arrived.
MPITAP_INLINE void complete(const Call& call, std::int64_t handle, std::uint64_t horizon,
                            const MPI_Status* status, bool freed = false) {
    runtime::CallSite* origin = nullptr;
    Pending ended{Operation::other};
    std::int64_t whole = 0;
    requests.update(handle, horizon, [&](Request& request) {
        if (std::exchange(request.active, false) && request.operation < Operation::send) {
            origin = request.origin;
            ended = {request.operation, request.comm, request.peer};
            whole = request.bytes_received;
        }
        return request.persistent && !freed;
    });
    if (origin != nullptr && origin->thread != call.thread.number) [[unlikely]]
        origin = own_twin(*origin);
    if (origin == nullptr)
        return;

    if (ended.operation >= Operation::partitioned_receive) [[unlikely]] {
        if (status != nullptr)
            origin->emit(Arrival{ended.operation == Operation::read ? abi::bytes_in(*status) : whole});
        return;
    }
    if (status != nullptr && !abi::cancelled(*status)) [[likely]]
        origin->emit(Arrival{abi::bytes_in(*status)});
    else
        status = nullptr;
    record_receive(*origin, *ended.comm, status,
                   ended.operation != Operation::matched_receive ? ended.peer : no_peer);
}

/// The requests given to one call, kept from before it overwrites them.
class Awaited {
public:
    MPITAP_INLINE Awaited(Call& call, int count, const MPI_Request* list)
        : call_(call), horizon_(requests.horizon()), count_(count), list_(list),
          handles_(call.keep_handles(count, list)) {}

    /// The program's statuses, or ours if it has none and we need them.
    MPITAP_INLINE MPI_Status* statuses(MPI_Status* given) const {
        static_assert(sizeof(MPI_Status) <= runtime::Thread::Workspace::status_size &&
                      alignof(MPI_Status) <= 8);
        return given == MPI_STATUSES_IGNORE && handles_ != nullptr
                   ? reinterpret_cast<MPI_Status*>(call_.thread.workspace.statuses.data())
                   : given;
    }

    /// Whether any of them can have a record.
    bool tracked() const { return handles_ != nullptr; }

    MPITAP_INLINE void completed(int index, const MPI_Status* status) const {
        if (!abi::is_placeholder(handle_from<MPI_Request>(handles_[index])))
            complete(call_, handles_[index], horizon_, status);
    }

    /// After MPI_ERR_IN_STATUS each status says what became of its request.
    MPITAP_INLINE void completed(int index, const MPI_Status& status, int result) const {
        if (result == MPI_SUCCESS || status.MPI_ERROR == MPI_SUCCESS) [[likely]]
            completed(index, &status);
        else if (status.MPI_ERROR != MPI_ERR_PENDING)
            completed(index, nullptr);
    }

    /// After any other error, only a handle that the library reset is known to be over.
    void failed() const {
        for (int i = 0; i < count_; ++i)
            if (bits_of(list_[i]) != handles_[i])
                completed(i, nullptr);
    }

private:
    const Call& call_;
    std::uint64_t horizon_;
    int count_;
    const MPI_Request* list_;
    const std::int64_t* handles_;
};

inline bool has_statuses(int result) {
    int error_class = result;
    if (result != MPI_SUCCESS) [[unlikely]]
        MPITAP_PMPI(Error_class)(result, &error_class);
    return result == MPI_SUCCESS || error_class == MPI_ERR_IN_STATUS;
}

// A test has one more argument than its wait: the flag, just before the status.
MPITAP_INLINE bool is_done(auto... flag) {
    return (... && (*flag != 0));
}
template <Waiting Blocking, class... Flag>
constexpr Waiting waiting_for = sizeof...(Flag) == 0 ? Blocking : Waiting::poll;

struct CompleteOne : Meaning {
    MPITAP_INLINE static int run(Call& call, MPI_Request* request, MPI_Status* status) {
        return with(call, request, status);
    }
    MPITAP_INLINE static int run(Call& call, MPI_Request* request, int* flag, MPI_Status* status) {
        return with(call, request, status, flag);
    }

private:
    template <class... Flag>
    MPITAP_INLINE static int with(Call& call, MPI_Request* request, MPI_Status* given,
                                  Flag... flag) {
        const Awaited awaited(call, 1, request);
        const Status status(given);
        const int result = call.invoke(waiting_for<Waiting::all_requests, Flag...>, request,
                                       flag..., status.get());
        if (result != MPI_SUCCESS && awaited.tracked()) [[unlikely]]
            awaited.failed();
        else if (awaited.tracked() && is_done(flag...))
            awaited.completed(0, status.get());
        return call.finish(result);
    }
};

struct CompleteAny : Meaning {
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list, int* index,
                                 MPI_Status* status) {
        return with(call, count, list, index, status);
    }
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list, int* index, int* flag,
                                 MPI_Status* status) {
        return with(call, count, list, index, status, flag);
    }

private:
    template <class... Flag>
    MPITAP_INLINE static int with(Call& call, int count, MPI_Request* list, int* index,
                                  MPI_Status* given, Flag... flag) {
        const Awaited awaited(call, count, list);
        const Status status(given);
        const int result = call.invoke(waiting_for<Waiting::any_request, Flag...>, count, list,
                                       index, flag..., status.get());
        if (result != MPI_SUCCESS && awaited.tracked()) [[unlikely]]
            awaited.failed();
        else if (awaited.tracked() && is_done(flag...) && *index != MPI_UNDEFINED)
            awaited.completed(*index, status.get());
        return call.finish(result);
    }
};

struct CompleteAll : Meaning {
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list, MPI_Status* statuses) {
        return with(call, count, list, statuses);
    }
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list, int* flag,
                                 MPI_Status* statuses) {
        return with(call, count, list, statuses, flag);
    }

private:
    template <class... Flag>
    MPITAP_INLINE static int with(Call& call, int count, MPI_Request* list, MPI_Status* given,
                                  Flag... flag) {
        const Awaited awaited(call, count, list);
        MPI_Status* statuses = awaited.statuses(given);
        const int result = call.invoke(waiting_for<Waiting::all_requests, Flag...>, count, list,
                                       flag..., statuses);
        if (!awaited.tracked())
            return call.finish(result);
        if (has_statuses(result) && is_done(flag...))
            for (int i = 0; i < count; ++i)
                awaited.completed(i, statuses[i], result);
        else if (result != MPI_SUCCESS)
            awaited.failed();
        return call.finish(result);
    }
};

template <Waiting Awaiting>
struct CompleteSome : Meaning {
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list, int* done, int* indices,
                                 MPI_Status* given) {
        const Awaited awaited(call, count, list);
        MPI_Status* statuses = awaited.statuses(given);
        const int result = call.invoke(Awaiting, count, list, done, indices, statuses);
        if (!awaited.tracked())
            return call.finish(result);
        if (has_statuses(result))
            for (int i = 0; *done != MPI_UNDEFINED && i < *done; ++i)
                awaited.completed(indices[i], statuses[i], result);
        else
            awaited.failed();
        return call.finish(result);
    }
};

/// MPI_Request_get_status. The program may free the request next, so this counts as its end.
struct Peek : Meaning {
    static int run(Call& call, MPI_Request request, int* flag, MPI_Status* given) {
        const Awaited awaited(call, 1, &request);
        const Status status(given);
        const int result = call.invoke(Waiting::poll, request, flag, status.get());
        if (result == MPI_SUCCESS && awaited.tracked() && is_done(flag))
            awaited.completed(0, status.get());
        return call.finish(result);
    }
};

struct FreeRequest : Meaning {
    static int run(Call& call, MPI_Request* request) {
        const std::int64_t handle = request != nullptr ? bits_of(*request) : 0;
        const std::uint64_t horizon = requests.horizon();
        const int result = call.invoke(Waiting::nothing, request);
        if (result == MPI_SUCCESS)
            complete(call, handle, horizon, nullptr, true);
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
