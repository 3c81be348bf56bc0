// Sends, receives and probes.
#pragma once

#include "framework/mpi/adapter/call.hpp"

namespace mpitap::mpi {

/// The other end of a send or a receive.
struct Envelope {
    MPITAP_INLINE Envelope(MPI_Comm comm_handle, int comm_rank, int given_tag)
        : comm(&communicators::find(comm_handle)), peer(comm->peer(comm_rank)),
          tag(given_tag != MPI_ANY_TAG ? given_tag : any_tag), handle(comm_handle),
          rank(comm_rank) {}

    /// After the call has succeeded.
    MPITAP_INLINE void confirm() {
        if (comm == &communicators::unknown) [[unlikely]] {
            comm = &communicators::adopt(handle);
            peer = comm->peer(rank);
        }
    }

    MPITAP_INLINE void show_as_destination(runtime::CurrentCall& now) const {
        now.communicator = comm->slot;
        now.destination = peer;
        now.send_tag = tag;
    }
    MPITAP_INLINE void show_as_source(runtime::CurrentCall& now) const {
        now.communicator = comm->slot;
        now.source = peer;
        now.receive_tag = tag;
    }
    Pending pending(Operation operation) const { return {operation, comm, peer, tag}; }

    Comm* comm;
    std::int32_t peer;
    std::int32_t tag;
    MPI_Comm handle;
    int rank;
};

MPITAP_INLINE void record_send(Call& call, Envelope& to, std::int64_t count, MPI_Datatype type,
                               bool synchronous = false) {
    if (to.peer == no_peer)
        return;
    to.confirm();
    call.leave.bytes_sent = datatypes::bytes(count, type);
    if (call.site.wants<Send>())
        call.site.emit(Send{{to.comm, to.peer, to.tag, call.leave.bytes_sent}, synchronous});
}

MPITAP_INLINE void record_post(Call& call, const Pending& receive) {
    if (call.site.wants<Post>())
        call.site.emit(Post{receive.comm, receive.peer, receive.tag});
}

/// `status` is null if nothing arrived.
MPITAP_INLINE void record_receive(runtime::CallSite& site, const Comm& comm,
                                  const MPI_Status* status, std::int32_t posted_peer) {
    if (!site.wants<Receive>())
        return;
    if (status == nullptr)
        site.emit(Receive{{&comm, no_peer, any_tag, 0}, posted_peer});
    else
        site.emit(Receive{
            {&comm, comm.peer(status->MPI_SOURCE), status->MPI_TAG, abi::bytes_in(*status)},
            posted_peer});
}

/// Calls the library with `leading` and a status, as a receive from `from`.
MPITAP_INLINE int receive_now(Call& call, Waiting waiting, Envelope from, MPI_Status* given,
                              auto... leading) {
    from.show_as_source(call.now);
    if (from.peer == no_peer)
        return call.invoke(waiting, leading..., given);
    const bool posted = from.comm != &communicators::unknown;
    if (posted)
        record_post(call, from.pending(Operation::receive));
    const Status status(given);
    const int result = call.invoke(waiting, leading..., status.get());
    if (result == MPI_SUCCESS) [[likely]] {
        from.confirm();
        call.leave.bytes_received = abi::bytes_in(*status.get());
    }
    record_receive(call.site, *from.comm, result == MPI_SUCCESS ? status.get() : nullptr,
                   posted ? from.peer : no_peer);
    return result;
}

MPITAP_INLINE void record_pending_receive(Call& call, Envelope& from, MPI_Request request,
                                          Operation operation) {
    if (from.peer == no_peer)
        return;
    from.confirm();
    requests.add(bits_of(request), call.site, from.pending(operation), [](Request&) {});
    record_post(call, from.pending(operation));
}

enum class Mode { standard, synchronous, buffered };

template <Mode How>
struct SendNow : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* buffer, auto count, MPI_Datatype type,
                                 int rank, int tag, MPI_Comm comm) {
        Envelope to(comm, rank, tag);
        to.show_as_destination(call.now);
        const int result = call.invoke(How == Mode::buffered ? Waiting::nothing : Waiting::send,
                                       buffer, count, type, rank, tag, comm);
        if (result == MPI_SUCCESS) [[likely]]
            record_send(call, to, count, type, How == Mode::synchronous);
        return call.finish(result);
    }
};

template <Mode How>
struct SendLater : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* buffer, auto count, MPI_Datatype type,
                                 int rank, int tag, MPI_Comm comm, MPI_Request* request) {
        const int result =
            call.invoke(Waiting::nothing, buffer, count, type, rank, tag, comm, request);
        if (result == MPI_SUCCESS && rank != MPI_PROC_NULL) [[likely]] {
            Envelope to(comm, rank, tag);
            record_send(call, to, count, type, How == Mode::synchronous);
            call.track(*request, to.pending(How == Mode::synchronous ? Operation::synchronous_send
                                            : How == Mode::buffered  ? Operation::buffered_send
                                                                     : Operation::send));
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
        if (result == MPI_SUCCESS) [[likely]] {
            Envelope from(comm, rank, tag);
            record_pending_receive(call, from, *request, Operation::receive);
        }
        return call.finish(result);
    }
};

/// `last` is a status or a request.
template <class Last>
MPITAP_INLINE int exchange(Call& call, Envelope to, Envelope from, std::int64_t count,
                           MPI_Datatype type, Last last, auto... leading) {
    int result = MPI_SUCCESS;
    if constexpr (ends_in_request<Last>) {
        result = call.invoke(Waiting::nothing, leading..., last);
        if (result == MPI_SUCCESS && from.peer != no_peer)
            record_pending_receive(call, from, *last, Operation::exchange);
        else if (result == MPI_SUCCESS && to.peer != no_peer)
            call.track(*last, to.pending(Operation::send));
    } else {
        to.show_as_destination(call.now);
        result = receive_now(call, Waiting::exchange, from, last, leading...);
    }
    if (result == MPI_SUCCESS)
        record_send(call, to, count, type);
    return call.finish(result);
}

struct Exchange : Meaning {
    MPITAP_INLINE static int run(Call& call, const void* out, auto count, MPI_Datatype type,
                                 int destination, int send_tag, void* in, auto room,
                                 MPI_Datatype in_type, int source, int receive_tag, MPI_Comm comm,
                                 auto* last) {
        return exchange(call, {comm, destination, send_tag}, {comm, source, receive_tag}, count,
                        type, last, out, count, type, destination, send_tag, in, room, in_type,
                        source, receive_tag, comm);
    }
};

struct ExchangeInPlace : Meaning {
    MPITAP_INLINE static int run(Call& call, void* buffer, auto count, MPI_Datatype type,
                                 int destination, int send_tag, int source, int receive_tag,
                                 MPI_Comm comm, auto* last) {
        return exchange(call, {comm, destination, send_tag}, {comm, source, receive_tag}, count,
                        type, last, buffer, count, type, destination, send_tag, source, receive_tag,
                        comm);
    }
};

/// A matched message's handle does not say which communicator its source is a rank of.
inline void remember_message(Call& call, MPI_Message message, int rank, MPI_Comm comm) {
    if (rank != MPI_PROC_NULL)
        requests.add(key_of_message(message), call.site,
                     {Operation::matched_receive, &communicators::adopt(comm)},
                     [](Request& request) { request.active = false; });
}

struct Probe : Meaning {
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, auto... results) {
        Envelope(comm, rank, tag).show_as_source(call.now);
        const int result = call.invoke(Waiting::receive, rank, tag, comm, results...);
        if constexpr (sizeof...(results) == 2)
            if (result == MPI_SUCCESS)
                remember_message(call, *nth<0>(results...), rank, comm);
        return call.finish(result);
    }
};

struct PollMatched : Meaning {
    MPITAP_INLINE static int run(Call& call, int rank, int tag, MPI_Comm comm, int* found,
                                 MPI_Message* message, MPI_Status* status) {
        const int result = call.invoke(Waiting::poll, rank, tag, comm, found, message, status);
        if (result == MPI_SUCCESS && *found != 0)
            remember_message(call, *message, rank, comm);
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
                call.track(*last, {Operation::matched_receive, comm});
            return call.finish(result);
        } else {
            const Status status(last);
            const int result =
                call.invoke(Waiting::other, buffer, count, type, message, status.get());
            if (result == MPI_SUCCESS && comm != nullptr) {
                call.leave.bytes_received = abi::bytes_in(*status.get());
                record_receive(call.site, *comm, status.get(), no_peer);
            }
            return call.finish(result);
        }
    }
};

} // namespace mpitap::mpi
