#include "framework/mpi/adapter/datatypes.hpp"

namespace mpitap::mpi::datatypes {
namespace {

constinit std::mutex mutex;
Known* unused = nullptr;

void recycle(Known* record) {
    if (record != nullptr)
        record->next_unused = std::exchange(unused, record);
}

void remember(MPI_Datatype type, std::int64_t size) {
    const std::scoped_lock lock(mutex);
    if (known.find(bits_of(type)) != nullptr)
        return;
    Known* record = unused != nullptr ? std::exchange(unused, unused->next_unused) : new Known{};
    record->size = size;
    known.replace(bits_of(type), record);
}

} // namespace

std::int64_t learn(MPI_Datatype type) noexcept {
    if (const Known* record = known.find(bits_of(type)))
        return record->size;
    // Some calls that move nothing, such as those to MPI_PROC_NULL, accept the null type.
    MPI_Count size = 0;
    if (type != MPI_DATATYPE_NULL && type != MPI_Datatype{})
        MPITAP_PMPI(Type_size_x)(type, &size);
    guarded([&] { remember(type, size); });
    return size;
}

void forget(MPI_Datatype type) noexcept {
    guarded([&] {
        const std::scoped_lock lock(mutex);
        recycle(known.replace(bits_of(type), nullptr));
    });
}

} // namespace mpitap::mpi::datatypes
