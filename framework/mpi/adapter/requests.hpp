// The requests that the program holds. They live in the run, as run.requests, for `hang`.
#pragma once

#include "framework/mpi/adapter/communicators.hpp"
#include "framework/mpi/adapter/request_row.hpp"

#include <functional>
#include <sched.h>

namespace mpitap::mpi {

/// Whether it waits in the library's queue of posted receives.
constexpr bool is_posted(Operation operation) {
    return operation <= Operation::exchange;
}

constexpr Begin::Role role_of(Operation operation) {
    using enum Begin::Role;
    if (operation <= Operation::partitioned_receive)
        return operation == Operation::partitioned_receive ? partitioned_receive : receive;
    if (operation >= Operation::send && operation <= Operation::partitioned_send)
        return operation == Operation::partitioned_send ? partitioned_send : send;
    return other;
}

/// What the program asked for, without the bookkeeping.
struct Pending {
    Operation operation;
    std::int64_t communicator = unknown; ///< Its handle.
    std::int32_t rank = unknown32;       ///< In the communicator.
    std::int32_t tag = unknown32;
    Comm* comm = nullptr;
};

/// Matched messages and split reads are kept here too, under keys that no request can have.
inline std::int64_t key_of_message(MPI_Message message) {
    return bits_of(message) | std::int64_t{1} << 60;
}
inline std::int64_t key_of_file(MPI_File file) {
    return bits_of(file) | std::int64_t{1} << 61;
}

/// A hash table with chains. It takes a lock only under MPI_THREAD_MULTIPLE.
class Requests {
public:
    /// A call that completes a request frees its handle, which another thread may be given
    /// before we hear of it. So a call notes the horizon first, and ignores later requests.
    std::uint64_t horizon() const { return serial_.load(std::memory_order_relaxed); }

    void allow_concurrent_use() { concurrent_ = true; }
    bool are_used_concurrently() const { return concurrent_; }

    [[gnu::always_inline]] Request* add(std::int64_t handle, runtime::CallSite& origin,
                                        const Pending& pending) {
        return add(handle, origin, pending, [](Request&) {});
    }

    /// `adjust` may change the new record, which is active and not persistent. Null if there was
    /// no memory for it.
    [[gnu::always_inline]] Request* add(std::int64_t handle, runtime::CallSite& origin,
                                        const Pending& pending, auto adjust) {
        Request* added = nullptr;
        locked([&](auto concurrent) __attribute__((always_inline)) {
            if (unused_ == nullptr && !grow()) [[unlikely]]
                return;
            Request& request = *std::exchange(unused_, unused_->next);
            request.next = std::exchange(bucket_of(handle), &request);
            request.handle = handle;
            request.origin = &origin;
            request.comm = pending.comm;
            request.site = origin.id;
            request.communicator = pending.communicator;
            request.peer = pending.rank;
            request.tag = pending.tag;
            request.operation = pending.operation;
            request.active = true;
            request.persistent = request.cancelling = false;
            if constexpr (concurrent)
                serial_.store(request.serial = horizon() + 1, std::memory_order_relaxed);
            adjust(request);
            if (request.active && is_posted(pending.operation))
                count_posted(1);
            added = &request;
        });
        return added;
    }

    /// Shows the request, if there is one, to `visit`, which returns whether to keep it. `visit`
    /// must not call MPI.
    [[gnu::always_inline]] void update(std::int64_t handle, std::uint64_t horizon, auto visit) {
        update_each(
            1, horizon, [&](int) { return handle; },
            [&](int, Request& request) __attribute__((always_inline)) { return visit(request); });
    }

    /// The same for `handle_at(i)`, for each `i` below `count`.
    [[gnu::always_inline]] void update_each(int count, std::uint64_t horizon, auto handle_at,
                                            auto visit) {
        locked([&](auto concurrent) __attribute__((always_inline)) {
            for (int i = 0; i < count; ++i) {
                const std::int64_t handle = handle_at(i);
                Request** link = &bucket_of(handle);
                Request* request = nullptr;
                while ((request = *link) != nullptr &&
                       (request->handle != handle || (concurrent && request->serial > horizon)))
                    [[unlikely]]
                    link = &request->next;
                if (request != nullptr && !visit(i, *request)) [[likely]] {
                    request->active = false;
                    *link = std::exchange(request->next, unused_);
                    unused_ = request;
                }
            }
        });
    }

    /// How many receives the program has posted and not seen end.
    std::int64_t posted() const { return posted_.load(std::memory_order_relaxed); }
    /// Only from a `visit`, which holds the lock.
    void count_posted(int change) { posted_.store(posted() + change, std::memory_order_relaxed); }

    /// Shows every request to `visit`, which must not call MPI.
    void for_each(const std::function<void(const Request&)>& visit) noexcept;

private:
    /// `action` is compiled twice, so that a program without threads pays one test for them.
    [[gnu::always_inline]] void locked(auto action) {
        if (!concurrent_) [[likely]]
            return action(std::false_type{});
        while (locked_.exchange(true, std::memory_order_acquire)) [[unlikely]]
            sched_yield();
        action(std::true_type{});
        locked_.store(false, std::memory_order_release);
    }

    Request*& bucket_of(std::int64_t handle) {
        return buckets_[scatter(static_cast<std::uint64_t>(handle)) & mask_];
    }
    [[gnu::cold]] bool grow() noexcept;
    void rehash(std::size_t buckets);

    Request** buckets_ = &no_bucket_;
    std::size_t mask_ = 0;
    Request* unused_ = nullptr;
    std::atomic<std::uint64_t> serial_ = 0;
    std::atomic<std::int64_t> posted_ = 0;
    std::size_t records_ = 0;
    bool concurrent_ = false;
    std::atomic<bool> locked_ = false;
    Request* no_bucket_ = nullptr;
};

inline constinit Requests requests;

} // namespace mpitap::mpi
