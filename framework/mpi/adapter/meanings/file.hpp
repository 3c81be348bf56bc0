// MPI-IO. What is written counts as sent, and what is read as received.
#pragma once

#include "framework/mpi/adapter/meanings/collective.hpp"
#include "framework/mpi/adapter/meanings/completion.hpp"

namespace mpitap::mpi {

struct OpenFile : Meaning {
    static int run(Call& call, MPI_Comm comm, auto... rest) {
        return collectively(
            call, Waiting::collective, comm, [](Comm&) {}, comm, rest...);
    }
};

template <std::size_t CountIndex>
struct WriteFile : Meaning {
    template <class... Arguments>
    static int run(Call& call, Arguments... arguments) {
        const int result = call.invoke(Waiting::other, arguments...);
        if (result != MPI_SUCCESS)
            return call.finish(result);
        call.leave.bytes_sent =
            datatypes::bytes(nth<CountIndex>(arguments...), nth<CountIndex + 1>(arguments...));
        if constexpr (ends_in_request<Arguments...>)
            call.track(*from_end(arguments...), {Operation::other});
        return call.finish(result);
    }
};

/// Calls the library with its last argument, a status, replaced by `status`.
inline int invoke_with_status(Call& call, const Status& status, auto... arguments) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return call.invoke(Waiting::other, nth<Index>(arguments...)..., status.get());
    }(std::make_index_sequence<sizeof...(arguments) - 1>{});
}

/// A read may fall short, so only its status tells its size.
struct ReadFile : Meaning {
    template <class... Rest>
    static int run(Call& call, MPI_File file, Rest... rest) {
        if constexpr (std::is_same_v<decltype(from_end(rest...)), MPI_Status*>) {
            const Status status(from_end(rest...));
            const int result = invoke_with_status(call, status, file, rest...);
            if (result == MPI_SUCCESS)
                call.leave.bytes_received = abi::bytes_in(*status.get());
            return call.finish(result);
        } else {
            const int result = call.invoke(Waiting::other, file, rest...);
            if (result != MPI_SUCCESS)
                return call.finish(result);
            if constexpr (ends_in_request<Rest...>)
                call.track(*from_end(rest...), {Operation::read});
            else
                requests.add(key_of_file(file), call.site, {Operation::read}, [](Request&) {});
            return call.finish(result);
        }
    }
};

/// The second half of a split collective read.
struct EndRead : Meaning {
    static int run(Call& call, MPI_File file, void* buffer, MPI_Status* given) {
        const Status status(given);
        const int result = call.invoke(Waiting::other, file, buffer, status.get());
        complete(call, key_of_file(file), requests.horizon(),
                 result == MPI_SUCCESS ? status.get() : nullptr);
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
