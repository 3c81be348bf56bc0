// Persistent and partitioned requests. Their bytes belong to the call that starts them.
#pragma once

#include "framework/mpi/adapter/meanings/point_to_point.hpp"

namespace mpitap::mpi {

inline Request* record_persistent(Call& call, std::int64_t handle, const Pending& pending,
                                  std::int64_t bytes_sent, std::int64_t bytes_received,
                                  std::int64_t meeting = 0) {
    return requests.add(handle, call.site, pending, [&](Request& record) {
        record.meeting = meeting;
        record.active = false;
        record.persistent = true;
        record.bytes_sent = bytes_sent;
        record.bytes_received = bytes_received;
    });
}

template <Operation What>
struct Prepare : Meaning {
    static int run(Call& call, auto buffer, auto... rest) {
        const int result = call.invoke(Waiting::nothing, buffer, rest...);
        if (result != MPI_SUCCESS)
            return call.finish(result);
        if constexpr (What == Operation::partitioned_send || What == Operation::partitioned_receive)
            record(call, rest...);
        else
            record(call, 1, rest...);
        return call.finish(result);
    }

private:
    static void record(Call& call, std::int64_t partitions, std::int64_t count, MPI_Datatype type,
                       int rank, int tag, MPI_Comm comm, auto... rest) {
        if (rank == MPI_PROC_NULL)
            return;
        const Envelope other{comm, rank, tag};
        const std::int64_t bytes = datatypes::bytes(partitions * count, type);
        record_persistent(call, bits_of(*from_end(rest...)), other.resolved(What),
                          What >= Operation::send ? bytes : 0, What < Operation::send ? bytes : 0);
    }
};

struct Start : Meaning {
    MPITAP_INLINE static int run(Call& call, MPI_Request* request) {
        return start(call, 1, request, request);
    }
    MPITAP_INLINE static int run(Call& call, int count, MPI_Request* list) {
        return start(call, count, list, count, list);
    }

private:
    MPITAP_INLINE static int start(Call& call, int count, MPI_Request* list, auto... arguments) {
        // Open MPI may swap a request for a fresh one, so the handles are kept from before.
        const std::int64_t* before = call.keep_handles(count, list);
        const std::uint64_t horizon = requests.horizon();
        const int result = call.invoke(Waiting::nothing, arguments...);
        for (int i = 0; result == MPI_SUCCESS && before != nullptr && i < count; ++i)
            activate(call, before[i], horizon, bits_of(list[i]));
        return call.finish(result);
    }

    MPITAP_INLINE static void activate(Call& call, std::int64_t before, std::uint64_t horizon,
                                       std::int64_t after) {
        Pending started{Operation::other};
        Request* record = nullptr;
        std::int64_t sent = 0, received = 0, meeting = 0;
        requests.update(before, horizon, [&](Request& request) {
            request.origin = &call.site;
            request.site = call.site.id;
            request.active = true;
            request.cancelling = false;
            started = {request.operation, request.communicator, request.peer, request.tag,
                       request.comm};
            if (is_posted(request.operation))
                requests.count_posted(1);
            sent = request.bytes_sent;
            received = request.bytes_received;
            meeting = --request.meeting;
            record = &request;
            return before == after;
        });
        if (started.operation == Operation::other)
            return;
        if (before != after) [[unlikely]] {
            record = record_persistent(call, after, started, sent, received, meeting);
            requests.update(after, requests.horizon(),
                            [](Request& request) { return request.active = true; });
        }
        call.bytes_sent += sent;
        if (started.operation == Operation::collective) {
            call.bytes_received += received;
            call.site.emit(Collective{started.comm, sent, received});
            call.site.emit(Meet{started.comm, meeting, sent, received});
        } else if (started.operation >= Operation::send) {
            emit_send(call.site, started, sent);
        } else if (is_posted(started.operation) && call.site.post_is_due(requests.posted())) {
            emit_post(call.site, *started.comm, started.rank, started.tag, requests.posted());
        }
        if (started.operation >= Operation::send)
            call.announce(record, role_of(started.operation));
        else if (call.site.wants<Begin>())
            call.announce_receive(record, *started.comm, started.rank, started.tag,
                                  role_of(started.operation));
    }
};

} // namespace mpitap::mpi
