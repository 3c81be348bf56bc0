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

/// Such a receive has failed, but has taken its message.
[[gnu::cold, gnu::noinline]] inline bool was_truncated(int error) {
    int error_class = error;
    MPITAP_PMPI(Error_class)(error, &error_class);
    return error_class == MPI_ERR_TRUNCATE;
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
        if (call.site.wants<Receive>())
            emit_receive(call.site, communicators::of(from.comm), status);
    } else if (result != MPI_SUCCESS && call.site.wants<Receive>() && was_truncated(result)) {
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
            call.track(*request, to.pending(What));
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
            Request* record = requests.add(bits_of(*request), call.site, pending);
            if (call.site.wants<Begin>())
                call.announce_receive(record, communicators::of(comm), rank, tag);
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
    const Pending pending = from.resolved(Operation::exchange);
    call.announce_receive(requests.add(bits_of(request), call.site, pending,
                                       [&](Request& record) { record.bytes_received = bytes; }),
                          *pending.comm, from.rank, from.tag);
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
    } else {
        to.show_as_destination(call.now);
        result = receive_now(call, Waiting::exchange, from, last, leading...);
    }
    if ((result == MPI_SUCCESS || was_truncated(result)) && to.rank != MPI_PROC_NULL) [[likely]]
        record_send(call, to, count, type);
    if constexpr (ends_in_request<Last>)
        if (result == MPI_SUCCESS && from.rank == MPI_PROC_NULL && to.rank != MPI_PROC_NULL)
            call.track(*last, to.pending(Operation::send));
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

/// What a probe does when it has found a message. A matched probe also has the message's handle,
/// which does not say which communicator its source is a rank of.
[[gnu::noinline]] inline void record_found(Call call, MPI_Comm handle, const MPI_Status& status,
                                           const MPI_Message* message = nullptr) {
    Comm& comm = communicators::of(handle);
    call.site.emit(
        Found{{&comm, comm.peer(status.MPI_SOURCE), status.MPI_TAG, abi::bytes_in(status)}});
    if (message != nullptr)
        call.announce_receive(requests.add(key_of_message(*message), call.site,
                                           {Operation::matched_receive, bits_of(handle),
                                            status.MPI_SOURCE, status.MPI_TAG, &comm},
                                           [](Request& request) { request.active = false; }),
                              comm, status.MPI_SOURCE, status.MPI_TAG);
}

/// MPI_Probe and MPI_Mprobe.
struct Probe : Meaning {
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, MPI_Status* status) {
        return with(call, {comm, rank, tag}, status);
    }
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, MPI_Message* message,
                                 MPI_Status* status) {
        return with(call, {comm, rank, tag}, status, message);
    }

private:
    MPITAP_INLINE static int with(Call& call, const Envelope& from, MPI_Status* given,
                                  auto... message) {
        from.show_as_source(call.now);
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result =
            call.invoke(Waiting::receive, from.rank, from.tag, from.comm, message..., status);
        if (result == MPI_SUCCESS && from.rank != MPI_PROC_NULL &&
            (sizeof...(message) != 0 || call.site.wants<Found>()))
            record_found(call, from.comm, *status, message...);
        return call.finish(result);
    }
};

/// MPI_Iprobe and MPI_Improbe.
template <bool Matched>
struct Poll : Meaning {
    static constexpr bool essential = Matched;

    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, int* found,
                                 MPI_Status* status) {
        return with(call, {comm, rank, tag}, found, status);
    }
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, int* found,
                                 MPI_Message* message, MPI_Status* status) {
        return with(call, {comm, rank, tag}, found, status, message);
    }

private:
    MPITAP_INLINE static int with(Call& call, const Envelope& from, int* found, MPI_Status* given,
                                  auto... message) {
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result =
            call.invoke(Waiting::poll, from.rank, from.tag, from.comm, found, message..., status);
        if (result == MPI_SUCCESS && *found != 0 && from.rank != MPI_PROC_NULL &&
            (Matched || call.site.wants<Found>()))
            record_found(call, from.comm, *status, message...);
        return call.finish(result);
    }
};

struct ReceiveMatched : Meaning {
    template <class Last>
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type,
                                 MPI_Message* message, Last last) {
        Comm* comm = nullptr;
        std::int64_t number = 0;
        if (message != nullptr)
            requests.update(key_of_message(*message), requests.horizon(), [&](Request& probed) {
                comm = probed.comm;
                number = probed.number;
                return false;
            });
        if constexpr (ends_in_request<Last>) {
            const int result = call.invoke(Waiting::nothing, buffer, count, type, message, last);
            if (result == MPI_SUCCESS && comm != nullptr && !abi::is_placeholder(*last))
                requests.add(
                    bits_of(*last), call.site,
                    {Operation::matched_receive, comm->row->handle, unknown32, unknown32, comm},
                    [&](Request& request) { request.number = number; });
            return call.finish(result);
        } else {
            MPI_Status own;
            MPI_Status* status = status_or(last, own);
            const int result = call.invoke(Waiting::other, buffer, count, type, message, status);
            if (result == MPI_SUCCESS && comm != nullptr) {
                call.bytes_received = abi::bytes_in(*status);
                emit_receive(call.site, *comm, status);
                call.site.emit(End{number, comm->peer(status->MPI_SOURCE), status->MPI_TAG,
                                   call.bytes_received});
            }
            return call.finish(result);
        }
    }
};

} // namespace mpitap::mpi
