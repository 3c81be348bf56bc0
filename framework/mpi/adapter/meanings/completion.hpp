// Waiting for, testing and freeing requests.
#pragma once

#include "framework/mpi/adapter/meanings/point_to_point.hpp"

#include <utility>

namespace mpitap::mpi {

/// Tells the site that started a request what it brought, in every case but the commonest.
[[gnu::noinline]] inline void deliver(const runtime::CurrentCall& now, const Request& request,
                                      const MPI_Status* status) {
    if (is_posted(request.operation))
        requests.count_posted(-1);
    if (request.operation == Operation::duplicate) {
        if (status != nullptr && request.comm != nullptr)
            communicators::mark_in_use(*request.comm);
        return;
    }
    runtime::CallSite* origin = request.origin;
    if (origin->now != &now && (origin = own_twin(*origin)) == nullptr)
        return;
    const bool unreported = request.operation == Operation::partitioned_receive ||
                            (request.operation == Operation::exchange && !abi::reports_exchanges);
    const bool is_message = !unreported && request.operation != Operation::read;
    if (status != nullptr && is_message && abi::cancelled(*status))
        status = nullptr;
    if (status != nullptr) {
        const std::int64_t bytes = unreported ? request.bytes_received : abi::bytes_in(*status);
        origin->count_arrival(bytes);
        origin->emit(Arrival{bytes});
    }
    if (is_message && request.comm != nullptr && origin->wants<Receive>())
        emit_receive(*origin, *request.comm, status);
}

MPITAP_INLINE void emit_end(runtime::CallSite& site, const Request& request,
                            const MPI_Status* status) {
    if (!request.origin->wants<Begin>()) [[unlikely]]
        return;
    End event{request.number, unknown32, any_tag, 0};
    if (request.operation <= Operation::partitioned_receive) {
        const bool reported = status != nullptr &&
                              request.operation != Operation::partitioned_receive &&
                              (abi::reports_exchanges || request.operation != Operation::exchange);
        if (reported && !abi::cancelled(*status)) [[likely]]
            event = {request.number, request.comm->peer(status->MPI_SOURCE), status->MPI_TAG,
                     abi::bytes_in(*status)};
        else
            event.peer = reported ? no_peer : any_peer;
    } else if (request.cancelling && (status == nullptr || abi::cancelled(*status))) [[unlikely]] {
        event = {request.number, status != nullptr ? no_peer : any_peer, unknown32, 0};
    }
    site.emit(event);
}

/// `status` is null if nothing is known to have arrived. Returns whether the request lives on.
MPITAP_INLINE bool end(runtime::CallSite& site, const runtime::CurrentCall& now, Request& request,
                       const MPI_Status* status, const MPI_Status* truncated = nullptr) {
    if (site.wants<End>() && request.active)
        emit_end(site, request, truncated != nullptr ? truncated : status);
    if (request.operation < Operation::send && request.active) [[likely]] {
        runtime::CallSite& origin = *request.origin;
        if (request.operation == Operation::receive && origin.now == &now && status != nullptr &&
            !abi::cancelled(*status) && !origin.completion_is_observed()) [[likely]] {
            requests.count_posted(-1);
            origin.count_arrival(abi::bytes_in(*status));
        } else {
            deliver(now, request, status);
        }
    }
    request.active = false;
    return request.persistent;
}

MPITAP_INLINE void complete(runtime::CallSite& site, std::int64_t handle, std::uint64_t horizon,
                            const MPI_Status* status, bool freed = false,
                            const MPI_Status* truncated = nullptr) {
    requests.update(handle, horizon, [&](Request& request) __attribute__((always_inline)) {
        return end(site, *site.now, request, status, truncated) && !freed;
    });
}

/// The requests given to one call, kept from before it overwrites them.
class Awaited {
public:
    MPITAP_INLINE Awaited(Call& call, int count, const MPI_Request* list)
        : site_(call.site), now_(call.now), horizon_(requests.horizon()), count_(count),
          list_(list), handles_(call.keep_handles(count, list)) {}

    /// The program's statuses, or ours if it has none and we need them.
    MPITAP_INLINE MPI_Status* statuses(MPI_Status* given) const {
        static_assert(sizeof(MPI_Status) <= runtime::Thread::Workspace::status_size &&
                      alignof(MPI_Status) <= 8);
        return given == MPI_STATUSES_IGNORE && handles_ != nullptr
                   ? reinterpret_cast<MPI_Status*>(
                         runtime::Thread::current->workspace.statuses.data())
                   : given;
    }

    /// Whether any of them can have a record.
    bool tracked() const { return handles_ != nullptr; }

    MPITAP_INLINE void completed(int index, const MPI_Status* status) const {
        completed(1, &index, status);
    }

    /// The `count` requests at `indices`, or the first `count`, have these statuses.
    MPITAP_INLINE void completed(int count, const int* indices, const MPI_Status* statuses) const {
        requests.update_each(
            count, horizon_, [&](int i) { return handles_[indices != nullptr ? indices[i] : i]; },
            [&](int i, Request& request) __attribute__((always_inline)) {
                if (statuses == nullptr)
                    std::unreachable();
                return end(site_, now_, request, &statuses[i]);
            });
    }

    /// After an error. If it is MPI_ERR_IN_STATUS, each status says what became of its request;
    /// otherwise only a handle that the library reset is known to be over.
    MPITAP_INLINE void failed(int result, const int* count, const int* indices,
                              const MPI_Status* statuses) const {
        sort_out(*this, result, count != nullptr ? *count : 0, indices, statuses, nullptr);
    }

    /// The same for a call with one status.
    MPITAP_INLINE void failed_with(int result, const MPI_Status* status) const {
        sort_out(*this, result, 0, nullptr, nullptr, status);
    }

private:
    /// By value, so that the caller's objects can stay in registers.
    [[gnu::cold, gnu::noinline]] static void sort_out(Awaited before, int result, int count,
                                                      const int* indices,
                                                      const MPI_Status* statuses,
                                                      const MPI_Status* only) {
        int error_class = result;
        MPITAP_PMPI(Error_class)(result, &error_class);
        const bool told = statuses != nullptr && error_class == MPI_ERR_IN_STATUS;
        for (int i = 0; i < (told ? count : before.count_); ++i) {
            const int index = told && indices != nullptr ? indices[i] : i;
            const int error = told ? statuses[i].MPI_ERROR : result;
            const MPI_Status* status = told ? &statuses[i] : only;
            if (told ? error != MPI_ERR_PENDING : bits_of(before.list_[i]) != before.handles_[i])
                complete(before.site_, before.handles_[index], before.horizon_,
                         error == MPI_SUCCESS ? status : nullptr, false,
                         was_truncated(error) ? status : nullptr);
        }
    }

    runtime::CallSite& site_;
    const runtime::CurrentCall& now_;
    std::uint64_t horizon_;
    int count_;
    const MPI_Request* list_;
    const std::int64_t* handles_;
};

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
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result =
            call.invoke(waiting_for<Waiting::all_requests, Flag...>, request, flag..., status);
        if (result != MPI_SUCCESS && awaited.tracked()) [[unlikely]]
            awaited.failed_with(result, status);
        else if (awaited.tracked() && is_done(flag...))
            awaited.completed(0, status);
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
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result = call.invoke(waiting_for<Waiting::any_request, Flag...>, count, list,
                                       index, flag..., status);
        if (result != MPI_SUCCESS && awaited.tracked()) [[unlikely]]
            awaited.failed_with(result, status);
        else if (awaited.tracked() && is_done(flag...) && *index != MPI_UNDEFINED)
            awaited.completed(*index, status);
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
        if (result != MPI_SUCCESS) [[unlikely]]
            awaited.failed(result, &count, nullptr, statuses);
        else if (is_done(flag...))
            awaited.completed(count, nullptr, statuses);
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
        if (result != MPI_SUCCESS) [[unlikely]]
            awaited.failed(result, done, indices, statuses);
        else if (*done != MPI_UNDEFINED)
            awaited.completed(*done, indices, statuses);
        return call.finish(result);
    }
};

/// MPI_Request_get_status. The program may free the request next, so this counts as its end.
struct Peek : Meaning {
    static int run(Call& call, MPI_Request request, int* flag, MPI_Status* given) {
        const Awaited awaited(call, 1, &request);
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result = call.invoke(Waiting::poll, request, flag, status);
        if (result == MPI_SUCCESS && awaited.tracked() && is_done(flag))
            awaited.completed(0, status);
        return call.finish(result);
    }
};

struct Cancel : Meaning {
    static int run(Call& call, MPI_Request* request) {
        // Beforehand, since another thread may be waiting for it.
        if (request != nullptr)
            requests.update(bits_of(*request), requests.horizon(), [](Request& record) {
                record.cancelling = role_of(record.operation) == Begin::Role::send;
                return true;
            });
        return call.finish(call.invoke(Waiting::nothing, request));
    }
};

struct FreeRequest : Meaning {
    static int run(Call& call, MPI_Request* request) {
        const std::int64_t handle = request != nullptr ? bits_of(*request) : 0;
        const std::uint64_t horizon = requests.horizon();
        const int result = call.invoke(Waiting::nothing, request);
        if (result == MPI_SUCCESS)
            complete(call.site, handle, horizon, nullptr, true);
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
