#include "framework/runtime/thread.hpp"

#include "framework/store/writer.hpp"

namespace mpitap::runtime {
namespace {

/// Never destroyed: a program may call MPI from its last destructor.
union Idle {
    constexpr Idle() : thread() {}
    ~Idle() {} // NOLINT(modernize-use-equals-default): a default would be deleted.
    Thread thread;
};
constinit Idle idle_holder;

} // namespace

constinit thread_local Thread* Thread::current = &idle_holder.thread;

Thread& Thread::idle() {
    return idle_holder.thread;
}

void Thread::reserve_workspace(std::size_t requests) {
    const std::size_t capacity = std::bit_ceil(std::max(requests, Workspace::least_capacity));
    workspace.statuses.resize(capacity);
    const auto record =
        writer->append(store::RecordType::numbers, nullptr, capacity * sizeof(std::int64_t));
    workspace.record = record.id;
    workspace.handles = static_cast<std::int64_t*>(record.payload);
    workspace.capacity = capacity;
    call->requests = {record.id, 0};
}

void Thread::suspend_call() {
    if (depth_ == suspended_.size())
        suspended_.push_back({static_cast<CurrentCall*>(
            writer->append_row(outer_calls_table, call, sizeof *call).payload)});
    Suspended& outer = suspended_[depth_++];
    *outer.call = *call;
    std::swap(outer.workspace, workspace);
    call->requests = {workspace.record, 0};
    if (workspace.capacity == 0)
        reserve_workspace(0);
}

void Thread::resume_call() noexcept {
    Suspended& outer = suspended_[--depth_];
    *call = *outer.call;
    outer.call->waiting = Waiting::outside;
    std::swap(outer.workspace, workspace);
}

} // namespace mpitap::runtime
