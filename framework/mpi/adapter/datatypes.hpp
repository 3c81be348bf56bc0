// The sizes of datatypes. Ask only about a type that a successful call has just used.
#pragma once

#include "framework/mpi/adapter/handle_map.hpp"
#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi::datatypes {

struct Known {
    std::atomic<std::int64_t> handle;
    std::int64_t size;
    Known* next_unused;
};
inline constinit HandleMap<Known> known;

std::int64_t learn(MPI_Datatype type) noexcept;

/// The handle is about to mean another type, or has just begun to.
void forget(MPI_Datatype type) noexcept;

/// With a count of zero the type may be null, and is not looked at.
[[gnu::always_inline]] inline std::int64_t bytes(std::int64_t count, MPI_Datatype type) {
    if (count <= 0)
        return 0;
    const Known* record = known.find(bits_of(type));
    return count * (record != nullptr ? record->size : learn(type));
}

} // namespace mpitap::mpi::datatypes
