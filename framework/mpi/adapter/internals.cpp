#include "framework/mpi/adapter/internals.hpp"

#include "framework/mpi/adapter/clock_tree.hpp"
#include "framework/mpi/adapter/requests.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace mpitap::mpi {

void Internals::count_posted(const Visit& visit) {
    std::map<std::pair<std::int64_t, std::int32_t>, std::int64_t> counts;
    requests.for_each([&](const Request& request) {
        if (request.active && is_posted(request.operation))
            ++counts[{request.communicator, request.peer}];
    });
    for (const auto& [source, count] : counts)
        if (const Comm* comm = communicators::by_handle.find(source.first))
            visit({comm->label, comm->peer(source.second), count});
}

std::unique_ptr<ClockTree> Internals::join_clock_tree(std::string_view clock) {
    return mpi::join_clock_tree(clock);
}

bool read_safely(const void* from, void* into, std::size_t size) {
    const iovec source{const_cast<void*>(from), size}, target{into, size};
    return syscall(SYS_process_vm_readv, getpid(), &target, 1, &source, 1, 0) ==
           static_cast<long>(size);
}

} // namespace mpitap::mpi
