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

[[gnu::cold]] std::int64_t learn(MPI_Datatype type) noexcept;

/// The handle is about to mean another type, or has just begun to.
void forget(MPI_Datatype type) noexcept;

[[gnu::always_inline]] inline std::int64_t bytes(std::int64_t count, MPI_Datatype type) {
    if (const Known* record = known.cached(bits_of(type))) [[likely]]
        return count * record->size;
    // With a count of zero the type may be anything.
    return count > 0 ? count * learn(type) : 0;
}

} // namespace mpitap::mpi::datatypes
