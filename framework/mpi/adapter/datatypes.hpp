// The sizes of datatypes. Ask only about a type that a successful call has just used.
#pragma once

#include "framework/mpi/adapter/library.hpp"

#include <mpitap/lookup.hpp>

namespace mpitap::mpi::datatypes {

/// A handle and its size share a word, so that no thread needs a lock. The library is asked again
/// about a type that has lost its slot, or that is so large that asking costs nothing beside it.
inline constinit std::array<std::atomic<std::uint64_t>, 4096> cache{};
using CachedSize = std::uint16_t;
inline constexpr int size_bits = std::numeric_limits<CachedSize>::digits;

[[gnu::always_inline]] inline std::atomic<std::uint64_t>& slot_of(MPI_Datatype type) {
    return cache[scatter(static_cast<std::uint64_t>(bits_of(type))) % cache.size()];
}

std::int64_t learn(MPI_Datatype type) noexcept;

/// The handle may have come to mean another type.
inline void forget(MPI_Datatype type) noexcept {
    slot_of(type).store(0, std::memory_order_relaxed);
}

/// The library is about to free it.
void retire(MPI_Datatype type) noexcept;

[[gnu::always_inline]] inline std::int64_t bytes(std::int64_t count, MPI_Datatype type) {
    const std::uint64_t known = slot_of(type).load(std::memory_order_relaxed);
    if (static_cast<std::int64_t>(known >> size_bits) == bits_of(type)) [[likely]]
        return count * static_cast<CachedSize>(known);
    // With a count of zero the type may be anything.
    return count > 0 ? count * learn(type) : 0;
}

} // namespace mpitap::mpi::datatypes
