// The bytes in one rank's significant buffers, for each shape of collective operation. An
// argument that is not significant may be garbage, so it is never looked at.
#pragma once

#include "framework/mpi/adapter/call.hpp"

namespace mpitap::mpi {

struct Volume {
    std::int64_t sent = 0;
    std::int64_t received = 0;
};

/// The calling rank's place in the operation.
struct Party {
    bool is_root(int root) const { return root == (comm.is_inter() ? MPI_ROOT : comm.own_rank); }
    /// Whether it has data of its own to give or take, as an intracommunicator's root has too.
    bool is_leaf(int root) const {
        return !comm.is_inter() || (root != MPI_ROOT && root != MPI_PROC_NULL);
    }
    const Neighbors& neighbors() const { return communicators::neighbors(comm, handle); }

    Comm& comm;
    MPI_Comm handle;
};

namespace volume {

using datatypes::bytes;

/// The `i`th block of a buffer whose counts, or types too, may differ by peer.
template <class Counts, class Types>
std::int64_t block(Counts counts, Types types, std::size_t i) {
    if constexpr (!std::is_pointer_v<Counts>)
        return bytes(counts, types);
    else if constexpr (std::is_same_v<Types, MPI_Datatype>)
        return bytes(counts[i], types);
    else
        return counts[i] > 0 ? bytes(counts[i], types[i]) : 0;
}

/// Those from `first` to before `end`.
template <class Counts, class Types>
std::int64_t blocks(Counts counts, Types types, std::int32_t first, std::int32_t end) {
    std::int64_t total = 0;
    if constexpr (!std::is_pointer_v<Counts>) {
        return bytes(std::int64_t{counts} * (end - first), types);
    } else if constexpr (std::is_same_v<Types, MPI_Datatype>) {
#pragma omp simd reduction(+ : total)
        for (std::int32_t i = first; i < end; ++i)
            total += counts[i];
        return bytes(total, types);
    } else {
        for (std::int32_t i = first; i < end; ++i)
            total += block(counts, types, static_cast<std::size_t>(i));
        return total;
    }
}

std::int64_t blocks(auto counts, auto types, std::int32_t count) {
    return blocks(counts, types, 0, count);
}

std::int64_t blocks(auto counts, auto types, const std::vector<Neighbors::Range>& real) {
    std::int64_t total = 0;
    for (const auto [first, end] : real)
        total += blocks(counts, types, first, end);
    return total;
}

/// A rank's own block, which in place is described by the arguments for the whole.
std::int64_t own(const Party& party, const void* buffer, std::int64_t count, MPI_Datatype type,
                 auto whole_counts, MPI_Datatype whole_type) {
    return buffer == MPI_IN_PLACE
               ? block(whole_counts, whole_type, static_cast<std::size_t>(party.comm.own_rank))
               : bytes(count, type);
}

} // namespace volume

struct Barrier {
    static Volume of(const Party& /*party*/, auto... /*rest*/) { return {}; }
};

struct Broadcast {
    static Volume of(const Party& party, void* /*buffer*/, auto count, MPI_Datatype type, int root,
                     auto... /*rest*/) {
        if (party.is_root(root))
            return {volume::bytes(count, type), 0};
        return {0, party.is_leaf(root) ? volume::bytes(count, type) : 0};
    }
};

struct Reduce {
    static Volume of(const Party& party, const void* /*out*/, void* /*in*/, auto count,
                     MPI_Datatype type, MPI_Op /*op*/, int root, auto... /*rest*/) {
        return {party.is_leaf(root) ? volume::bytes(count, type) : 0,
                party.is_root(root) ? volume::bytes(count, type) : 0};
    }
};

struct Allreduce {
    MPITAP_INLINE static Volume of(const Party& /*party*/, const void* /*out*/, void* /*in*/,
                                   auto count, MPI_Datatype type, auto... /*rest*/) {
        const std::int64_t size = volume::bytes(count, type);
        return {size, size};
    }
};

struct Exscan {
    static Volume of(const Party& party, auto... arguments) {
        const std::int64_t size = Allreduce::of(party, arguments...).sent;
        return {size, party.comm.own_rank != 0 ? size : 0};
    }
};

struct ReduceScatter {
    static Volume of(const Party& party, const void* /*out*/, void* /*in*/, auto counts,
                     MPI_Datatype type, auto... /*rest*/) {
        return {volume::blocks(counts, type, party.comm.local->size),
                volume::block(counts, type, static_cast<std::size_t>(party.comm.own_rank))};
    }
};

struct Gather {
    static Volume of(const Party& party, const void* out, auto count, MPI_Datatype type,
                     const void* /*in*/, auto counts, MPI_Datatype in_type, int root,
                     auto... /*rest*/) {
        return {party.is_leaf(root) ? volume::own(party, out, count, type, counts, in_type) : 0,
                party.is_root(root) ? volume::blocks(counts, in_type, party.comm.size) : 0};
    }
};

struct Scatter {
    static Volume of(const Party& party, const void* out, auto counts, MPI_Datatype out_type,
                     void* in, auto count, MPI_Datatype type, int root, auto... /*rest*/) {
        const Volume reversed = Gather::of(party, in, count, type, out, counts, out_type, root);
        return {reversed.received, reversed.sent};
    }
};

struct Allgather {
    static Volume of(const Party& party, const void* out, auto count, MPI_Datatype type,
                     void* /*in*/, auto counts, MPI_Datatype in_type, auto... /*rest*/) {
        return {volume::own(party, out, count, type, counts, in_type),
                volume::blocks(counts, in_type, party.comm.size)};
    }
};

struct Alltoall {
    static Volume of(const Party& party, const void* out, auto out_counts, auto out_types,
                     void* /*in*/, auto in_counts, auto in_types, auto... /*rest*/) {
        const std::int64_t received = volume::blocks(in_counts, in_types, party.comm.size);
        return {out == MPI_IN_PLACE ? received
                                    : volume::blocks(out_counts, out_types, party.comm.size),
                received};
    }
};

struct NeighborAllgather {
    static Volume of(const Party& party, const void* /*out*/, auto count, MPI_Datatype type,
                     void* /*in*/, auto counts, MPI_Datatype in_type, auto... /*rest*/) {
        const auto& [sources, destinations] = party.neighbors();
        return {destinations.empty() ? 0 : volume::bytes(count, type),
                volume::blocks(counts, in_type, sources)};
    }
};

struct NeighborAlltoall {
    static Volume of(const Party& party, const void* /*out*/, auto out_counts, auto out_types,
                     void* /*in*/, auto in_counts, auto in_types, auto... /*rest*/) {
        const auto& [sources, destinations] = party.neighbors();
        return {volume::blocks(out_counts, out_types, destinations),
                volume::blocks(in_counts, in_types, sources)};
    }
};

/// A vector form is its plain shape with displacements at these positions, which do not matter.
template <class Shape, std::size_t... Displacements>
struct Without {
    static Volume of(const Party& party, auto... arguments) {
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return Shape::of(party, nth<skipping(Index)>(arguments...)...);
        }(std::make_index_sequence<sizeof...(arguments) - sizeof...(Displacements)>{});
    }

private:
    static constexpr std::size_t skipping(std::size_t index) {
        ((index += index >= Displacements ? 1 : 0), ...);
        return index;
    }
};

using Gatherv = Without<Gather, 5>;
using Scatterv = Without<Scatter, 2>;
using Allgatherv = Without<Allgather, 5>;
using Alltoallv = Without<Alltoall, 2, 6>;
using NeighborAllgatherv = Without<NeighborAllgather, 5>;
using NeighborAlltoallv = Without<NeighborAlltoall, 2, 6>;

} // namespace mpitap::mpi
