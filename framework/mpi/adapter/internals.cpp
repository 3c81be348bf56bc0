#include "framework/mpi/adapter/internals.hpp"

#include "framework/mpi/adapter/clock_tree.hpp"
#include "framework/mpi/adapter/requests.hpp"
#include "framework/mpi/adapter/tool/library_variables.hpp"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace mpitap::mpi {

std::optional<std::int64_t> Internals::count_unexpected(const Visit& visit) {
    const std::scoped_lock lock(count_mutex_);
    return count(visit);
}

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

std::int64_t Internals::posted() const {
    return requests.posted();
}

ToolInterface& Internals::tool_interface() {
    return tool::library_variables();
}

void Internals::watch_objects(ObjectWatcher& watcher) {
    communicators::watchers().push_back(&watcher);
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
