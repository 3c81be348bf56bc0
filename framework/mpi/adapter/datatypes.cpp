#include "framework/mpi/adapter/datatypes.hpp"

#include "framework/mpi/adapter/freeing.hpp"

namespace mpitap::mpi::datatypes {
namespace {

struct Freed {
    std::int64_t size, at;
};

/// Recursive, as asking about a bad handle runs the program's error handler.
std::recursive_mutex freed_mutex;

std::unordered_map<std::int64_t, Freed>& freed() {
    static auto& by_handle = *new std::unordered_map<std::int64_t, Freed>;
    return by_handle;
}

std::int64_t ask(MPI_Datatype type) {
    // Some calls that move nothing, such as those to MPI_PROC_NULL, accept the null type.
    MPI_Count size = 0;
    if (type != MPI_DATATYPE_NULL && type != MPI_Datatype{})
        MPITAP_PMPI(Type_size_x)(type, &size);
    return size;
}

} // namespace

std::int64_t learn(MPI_Datatype type) noexcept {
    std::unique_lock lock(freed_mutex, std::defer_lock);
    if (freeing::can_overlap_calls()) {
        lock.lock();
        if (const auto found = freed().find(bits_of(type));
            found != freed().end() && freeing::was_during_this_call(found->second.at))
            return found->second.size;
    }
    const std::int64_t size = ask(type);
    if (size == static_cast<CachedSize>(size))
        slot_of(type).store(static_cast<std::uint64_t>(bits_of(type)) << size_bits |
                                static_cast<CachedSize>(size),
                            std::memory_order_relaxed);
    return size;
}

void retire(MPI_Datatype type) noexcept {
    if (freeing::can_overlap_calls())
        guarded([&] {
            const std::scoped_lock lock(freed_mutex);
            freed()[bits_of(type)] = {ask(type), process->now()};
        });
    forget(type);
}

} // namespace mpitap::mpi::datatypes
