// MPI-IO. What is written counts as sent, and what is read as received.
#pragma once

#include "framework/mpi/adapter/meanings/collective.hpp"
#include "framework/mpi/adapter/meanings/completion.hpp"

namespace mpitap::mpi {

struct OpenFile : Meaning {
    static int run(Call& call, MPI_Comm comm, auto... rest) {
        return collectively(call, Waiting::collective, comm, [](Comm&) {}, comm, rest...);
    }
};

template <std::size_t CountIndex>
struct WriteFile : Meaning {
    template <class... Arguments>
    static int run(Call& call, Arguments... arguments) {
        const int result = call.invoke(Waiting::other, arguments...);
        if (result != MPI_SUCCESS)
            return call.finish(result);
        call.bytes_sent =
            datatypes::bytes(nth<CountIndex>(arguments...), nth<CountIndex + 1>(arguments...));
        if constexpr (ends_in_request<Arguments...>)
            call.track(*from_end(arguments...), {Operation::other});
        return call.finish(result);
    }
};

/// Calls the library with its last argument, a status, replaced by `status`.
inline int invoke_with_status(Call& call, MPI_Status* status, auto... arguments) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return call.invoke(Waiting::other, nth<Index>(arguments...)..., status);
    }(std::make_index_sequence<sizeof...(arguments) - 1>{});
}

/// A read may fall short, so only its status tells its size.
struct ReadFile : Meaning {
    template <class... Rest>
    static int run(Call& call, MPI_File file, Rest... rest) {
        if constexpr (std::is_same_v<decltype(from_end(rest...)), MPI_Status*>) {
            MPI_Status own;
            MPI_Status* status = status_or(from_end(rest...), own);
            const int result = invoke_with_status(call, status, file, rest...);
            if (result == MPI_SUCCESS)
                call.bytes_received = abi::bytes_in(*status);
            return call.finish(result);
        } else {
            const int result = call.invoke(Waiting::other, file, rest...);
            if (result != MPI_SUCCESS)
                return call.finish(result);
            if constexpr (ends_in_request<Rest...>)
                call.track(*from_end(rest...), {Operation::read});
            else
                call.announce(requests.add(key_of_file(file), call.site, {Operation::read}),
                              Begin::Role::other);
            return call.finish(result);
        }
    }
};

/// The second half of a split collective read.
struct EndRead : Meaning {
    static int run(Call& call, MPI_File file, void* buffer, MPI_Status* given) {
        MPI_Status own;
        MPI_Status* status = status_or(given, own);
        const int result = call.invoke(Waiting::other, file, buffer, status);
        complete(call.site, key_of_file(file), requests.horizon(),
                 result == MPI_SUCCESS ? status : nullptr);
        return call.finish(result);
    }
};

} // namespace mpitap::mpi
