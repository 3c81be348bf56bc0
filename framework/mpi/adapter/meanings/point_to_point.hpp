// Sends, receives and probes.
#pragma once

#include "framework/mpi/adapter/call.hpp"

namespace mpitap::mpi {

/// The other end of a send or a receive, as the program names it.
struct Envelope {
    MPITAP_INLINE void show_as_destination(runtime::CurrentCall& now) const {
        now.communicator = bits_of(comm);
        now.destination = rank;
        now.send_tag = tag;
    }
    MPITAP_INLINE void show_as_source(runtime::CurrentCall& now) const {
        now.communicator = bits_of(comm);
        now.source = rank;
        now.receive_tag = tag;
    }
    MPITAP_INLINE Pending pending(Operation operation) const {
        return {operation, bits_of(comm), rank, tag};
    }
    /// With the communicator looked up, which is only possible after the call has succeeded.
    MPITAP_INLINE Pending resolved(Operation operation) const {
        return {operation, bits_of(comm), rank, tag, &communicators::of(comm)};
    }

    MPI_Comm comm;
    int rank;
    int tag;
};

MPITAP_INLINE void emit_send(runtime::CallSite& site, const Pending& send, std::int64_t bytes) {
    site.emit(Send{{send.comm, send.comm->world_rank(send.rank), send.tag, bytes},
                   send.operation == Operation::synchronous_send});
}

MPITAP_INLINE void record_send(Call& call, const Envelope& to, std::int64_t count,
                               MPI_Datatype type, Operation operation = Operation::send) {
    call.bytes_sent = datatypes::bytes(count, type);
    if (call.site.wants<Send>())
        emit_send(call.site, to.resolved(operation), call.bytes_sent);
}

[[gnu::noinline]] inline void emit_post(runtime::CallSite& site, const Comm& comm, int rank,
                                        int tag, std::int64_t depth) {
    site.emit(Post{&comm, comm.peer(rank), tag != MPI_ANY_TAG ? tag : any_tag, depth});
}

MPITAP_INLINE void record_post(runtime::CallSite& site, const Envelope& from, std::int64_t depth) {
    if (site.post_is_due(depth)) [[unlikely]]
        emit_post(site, communicators::of(from.comm), from.rank, from.tag, depth);
}

/// `status` is null if nothing arrived.
[[gnu::noinline]] inline void emit_receive(runtime::CallSite& site, const Comm& comm,
                                           const MPI_Status* status) {
    if (status == nullptr)
        site.emit(Receive{{&comm, no_peer, any_tag, 0}});
    else
        site.emit(Receive{
            {&comm, comm.peer(status->MPI_SOURCE), status->MPI_TAG, abi::bytes_in(*status)}});
}

/// Calls the library with `leading` and a status, as a receive from `from`.
MPITAP_INLINE int receive_now(Call& call, Waiting waiting, const Envelope& from, MPI_Status* given,
                              auto... leading) {
    from.show_as_source(call.now);
    MPI_Status own;
    MPI_Status* status = status_or(given, own);
    const int result = call.invoke(waiting, leading..., status);
    if (result == MPI_SUCCESS && from.rank != MPI_PROC_NULL) [[likely]] {
        call.bytes_received = abi::bytes_in(*status);
        record_post(call.site, from, requests.posted() + 1);
        if (call.site.wants<Receive>()) [[unlikely]]
            emit_receive(call.site, communicators::of(from.comm), status);
    }
    return result;
}

template <Operation What>
struct SendNow : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* buffer, auto count, MPI_Datatype type,
                                 int rank, int tag, MPI_Comm comm) {
        const Envelope to{comm, rank, tag};
        to.show_as_destination(call.now);
        const int result =
            call.invoke(What == Operation::buffered_send ? Waiting::nothing : Waiting::send, buffer,
                        count, type, rank, tag, comm);
        if (result == MPI_SUCCESS && rank != MPI_PROC_NULL) [[likely]]
            record_send(call, to, count, type, What);
        return call.finish(result);
    }
};

template <Operation What>
struct SendLater : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* buffer, auto count, MPI_Datatype type,
                                 int rank, int tag, MPI_Comm comm, MPI_Request* request) {
        const int result =
            call.invoke(Waiting::nothing, buffer, count, type, rank, tag, comm, request);
        if (result == MPI_SUCCESS && rank != MPI_PROC_NULL) [[likely]] {
            const Envelope to{comm, rank, tag};
            record_send(call, to, count, type, What);
            if (!abi::is_placeholder(*request))
                requests.add(bits_of(*request), call.site, to.pending(What));
        }
        return call.finish(result);
    }
};

struct ReceiveNow : Meaning {
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type, int rank,
                                 int tag, MPI_Comm comm, MPI_Status* status) {
        return call.finish(receive_now(call, Waiting::receive, {comm, rank, tag}, status, buffer,
                                       count, type, rank, tag, comm));
    }
};

struct ReceiveLater : Meaning {
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type, int rank,
                                 int tag, MPI_Comm comm, MPI_Request* request) {
        const int result =
            call.invoke(Waiting::nothing, buffer, count, type, rank, tag, comm, request);
        if (result == MPI_SUCCESS && rank != MPI_PROC_NULL) [[likely]] {
            const Envelope from{comm, rank, tag};
            Pending pending = from.pending(Operation::receive);
            if (call.site.completion_is_observed()) [[unlikely]]
                pending.comm = &communicators::of(comm);
            requests.add(bits_of(*request), call.site, pending);
            record_post(call.site, from, requests.posted());
        }
        return call.finish(result);
    }
};

/// A receive's buffer.
struct Room {
    std::int64_t count;
    MPI_Datatype type;
};

inline void record_pending_exchange(Call& call, MPI_Request request, const Envelope& from,
                                    Room room) {
    static std::once_flag warned;
    if (!abi::reports_exchanges)
        std::call_once(warned, guarded<void (*)()>, [] {
            process->warn("this MPI does not say what MPI_Isendrecv received, so its buffer's size "
                          "is counted");
        });
    const std::int64_t bytes = datatypes::bytes(room.count, room.type);
    requests.add(bits_of(request), call.site, from.resolved(Operation::exchange),
                 [&](Request& record) { record.bytes_received = bytes; });
    record_post(call.site, from, requests.posted());
}

/// `last` is a status or a request.
template <class Last>
MPITAP_INLINE int exchange(Call& call, const Envelope& to, const Envelope& from, std::int64_t count,
                           MPI_Datatype type, Room room, Last last, auto... leading) {
    int result = MPI_SUCCESS;
    if constexpr (ends_in_request<Last>) {
        result = call.invoke(Waiting::nothing, leading..., last);
        if (result == MPI_SUCCESS && from.rank != MPI_PROC_NULL)
            record_pending_exchange(call, *last, from, room);
        else if (result == MPI_SUCCESS && to.rank != MPI_PROC_NULL)
            call.track(*last, to.pending(Operation::send));
    } else {
        to.show_as_destination(call.now);
        result = receive_now(call, Waiting::exchange, from, last, leading...);
    }
    if (result == MPI_SUCCESS && to.rank != MPI_PROC_NULL) [[likely]]
        record_send(call, to, count, type);
    return call.finish(result);
}

struct Exchange : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* out, auto count, MPI_Datatype type,
                                 int destination, int send_tag, void* in, auto room,
                                 MPI_Datatype in_type, int source, int receive_tag, MPI_Comm comm,
                                 auto* last) {
        return exchange(call, {comm, destination, send_tag}, {comm, source, receive_tag}, count,
                        type, {room, in_type}, last, out, count, type, destination, send_tag, in,
                        room, in_type, source, receive_tag, comm);
    }
};

struct ExchangeInPlace : Meaning {
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type,
                                 int destination, int send_tag, int source, int receive_tag,
                                 MPI_Comm comm, auto* last) {
        return exchange(call, {comm, destination, send_tag}, {comm, source, receive_tag}, count,
                        type, {count, type}, last, buffer, count, type, destination, send_tag,
                        source, receive_tag, comm);
    }
};

/// A matched message's handle does not say which communicator its source is a rank of.
inline void remember_message(runtime::CallSite& site, MPI_Message message, int rank,
                             MPI_Comm comm) {
    if (rank != MPI_PROC_NULL)
        requests.add(key_of_message(message), site,
                     Envelope{comm, rank, MPI_ANY_TAG}.resolved(Operation::matched_receive),
                     [](Request& request) { request.active = false; });
}

struct Probe : Meaning {
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, auto... results) {
        Envelope{comm, rank, tag}.show_as_source(call.now);
        const int result = call.invoke(Waiting::receive, rank, tag, comm, results...);
        if constexpr (sizeof...(results) == 2)
            if (result == MPI_SUCCESS)
                remember_message(call.site, *nth<0>(results...), rank, comm);
        return call.finish(result);
    }
};

struct PollMatched : Meaning {
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, int* found,
                                 MPI_Message* message, MPI_Status* status) {
        const int result = call.invoke(Waiting::poll, rank, tag, comm, found, message, status);
        if (result == MPI_SUCCESS && *found != 0)
            remember_message(call.site, *message, rank, comm);
        return call.finish(result);
    }
};

struct ReceiveMatched : Meaning {
    template <class Last>
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type,
                                 MPI_Message* message, Last last) {
        Comm* comm = nullptr;
        if (message != nullptr)
            requests.update(key_of_message(*message), requests.horizon(), [&](Request& probed) {
                comm = probed.comm;
                return false;
            });
        if constexpr (ends_in_request<Last>) {
            const int result = call.invoke(Waiting::nothing, buffer, count, type, message, last);
            if (result == MPI_SUCCESS && comm != nullptr)
                call.track(*last, {Operation::matched_receive, comm->row->handle, unknown32,
                                   unknown32, comm});
            return call.finish(result);
        } else {
            MPI_Status own;
            MPI_Status* status = status_or(last, own);
            const int result = call.invoke(Waiting::other, buffer, count, type, message, status);
            if (result == MPI_SUCCESS && comm != nullptr) {
                call.bytes_received = abi::bytes_in(*status);
                emit_receive(call.site, *comm, status);
            }
            return call.finish(result);
        }
    }
};

} // namespace mpitap::mpi
