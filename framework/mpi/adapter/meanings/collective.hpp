// Collective operations, and the calls that make and free communicators.
#pragma once

#include "framework/mpi/adapter/hints.hpp"
#include "framework/mpi/adapter/meanings/persistent.hpp"
#include "framework/mpi/adapter/meanings/volumes.hpp"
#include "framework/store/files.hpp"

namespace mpitap::mpi {

/// Its value is how many arguments follow the communicator.
enum class Form : std::size_t { blocking, nonblocking, persistent };

inline Pending pending_collective(Comm& comm) {
    return {Operation::collective, comm.row->handle, unknown32,
            static_cast<std::int32_t>(comm.row->collectives)};
}

template <class Shape, Form How>
struct Collect : Meaning {
    MPITAP_INLINE static int run(Call& call, auto... arguments) {
        MPI_Comm handle = from_end<static_cast<std::size_t>(How)>(arguments...);
        call.now.communicator = bits_of(handle);
        const int result = call.invoke(
            How == Form::nonblocking ? Waiting::nothing : Waiting::collective, arguments...);
        if (result != MPI_SUCCESS) [[unlikely]]
            return call.finish(result);
        Comm& comm = communicators::of(handle);
        if (&comm == &communicators::unknown) [[unlikely]]
            return call.finish(result);

        const auto [sent, received] = Shape::of({comm, handle}, arguments...);
        if constexpr (How == Form::persistent) {
            call.meet(comm);
            // Started in any order, so each has a range of numbers to itself.
            record_persistent(call, bits_of(*from_end(arguments...)),
                              {Operation::collective, bits_of(handle), unknown32, unknown32, &comm},
                              sent, received, -(comm.row->collectives << 32));
        } else {
            call.meet(comm, sent, received);
            call.bytes_sent = sent;
            call.bytes_received = received;
            if (call.site.wants<Collective>())
                call.site.emit(Collective{&comm, sent, received});
            if constexpr (How == Form::nonblocking)
                call.track(*from_end(arguments...), pending_collective(comm));
        }
        return call.finish(result);
    }
};

/// Runs a call that is collective over `parent`, then gives `on_success` the parent's record.
inline int collectively(Call& call, Waiting waiting, MPI_Comm parent, auto on_success,
                        auto... arguments) {
    call.now.communicator = bits_of(parent);
    const int result = call.invoke(waiting, arguments...);
    if (result == MPI_SUCCESS) {
        Comm& comm = communicators::of(parent);
        call.meet(comm);
        on_success(comm);
    }
    return call.finish(result);
}

template <Hints Source>
struct Derive : Meaning {
    static int run(Call& call, MPI_Comm parent, auto... rest) {
        const auto add = [&](Comm& comm) {
            communicators::add(*from_end(rest...), {call.site, &comm});
            tell_hints(call.site, *from_end(rest...), Source);
        };
        return collectively(call, Waiting::collective, parent, add, parent, rest...);
    }
};

struct Duplicate : Meaning {
    static int run(Call& call, MPI_Comm parent, auto... rest) {
        const auto add = [&](Comm& comm) {
            if (Comm* copy = communicators::add_duplicate(*from_end(rest...), {call.site, &comm}))
                communicators::mark_in_use(*copy);
            tell_hints(call.site, *from_end(rest...),
                       sizeof...(rest) > 1 ? Hints::given : Hints::inherited);
        };
        return collectively(call, Waiting::collective, parent, add, parent, rest...);
    }
};

struct DuplicateLater : Meaning {
    static int run(Call& call, MPI_Comm parent, auto... rest) {
        const auto add = [&](Comm& comm) {
            Pending pending = pending_collective(comm);
            pending.operation = Operation::duplicate;
            pending.comm = communicators::add_duplicate(*from_end<1>(rest...), {call.site, &comm});
            call.track(*from_end(rest...), pending);
            if constexpr (sizeof...(rest) == 3)
                if (pending.comm != nullptr)
                    tell_overtaking(call.site, *pending.comm, nth<0>(rest...));
        };
        return collectively(call, Waiting::nothing, parent, add, parent, rest...);
    }
};

/// For calls in which the members share a tag, and not necessarily a parent.
template <std::size_t TagIndex>
struct DeriveByTag : Meaning {
    static int run(Call& call, auto... arguments) {
        const int result = call.invoke(Waiting::other, arguments...);
        if (result == MPI_SUCCESS) {
            communicators::add(*from_end(arguments...),
                               {call.site, nullptr, number_of(nth<TagIndex>(arguments...))});
            tell_hints(call.site, *from_end(arguments...), Hints::given);
        }
        return call.finish(result);
    }

private:
    static std::uint64_t number_of(int tag) { return static_cast<std::uint64_t>(tag); }
    static std::uint64_t number_of(const char* tag) {
        return store::hash(tag != nullptr ? tag : "");
    }
};

struct FreeCommunicator : Meaning {
    static int run(Call& call, MPI_Comm* handle) {
        MPI_Comm before = handle != nullptr ? *handle : MPI_Comm{};
        Comm* comm = communicators::by_handle.find(bits_of(before));
        communicators::mark_closing(comm);
        const int result = call.invoke(Waiting::other, handle);
        if (result == MPI_SUCCESS)
            communicators::remove(communicators::by_handle, bits_of(before), comm);
        return call.finish(result);
    }
};

struct SetHints : Meaning {
    static int run(Call& call, MPI_Comm handle, MPI_Info info) {
        const int result = call.invoke(Waiting::other, handle, info);
        if (result == MPI_SUCCESS)
            tell_overtaking(call.site, communicators::of(handle), info);
        return call.finish(result);
    }
};

template <bool Window>
struct Rename : Meaning {
    static int run(Call& call, auto handle, const char* name) {
        const int result = call.invoke(Waiting::nothing, handle, name);
        if (result != MPI_SUCCESS)
            return call.finish(result);
        if constexpr (Window)
            communicators::rename(communicators::of_window(handle), name);
        else
            communicators::rename(communicators::of(handle), name);
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
