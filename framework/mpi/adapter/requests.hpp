// The requests that the program holds. They live in the run, as run.requests, for `hang`.
#pragma once

#include "framework/mpi/adapter/communicators.hpp"

#include <sched.h>
#include <unordered_set>

namespace mpitap::mpi {

enum class Operation : std::uint8_t {
    receive,
    exchange,
    matched_receive,
    partitioned_receive,
    read,
    send, ///< From here on, nothing arrives on completion.
    synchronous_send,
    buffered_send,
    partitioned_send,
    collective,
    other,
};
constexpr std::string_view words_of(Operation /*tag*/) {
    return "receive,exchange,matched_receive,partitioned_receive,read,send,synchronous_send,"
           "buffered_send,partitioned_send,collective,other";
}

struct Request {
    std::int64_t handle;
    runtime::CallSite* origin; ///< The call that started it.
    Comm* comm;
    Request* next;
    std::uint64_t serial;
    SiteId site;
    std::int32_t communicator;
    std::int32_t peer;
    std::int32_t tag; ///< For a collective operation, its number on the communicator.
    Operation operation;
    bool active;
    bool persistent;
    // What a persistent request moves each time.
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
};

/// What the program asked for, without the bookkeeping.
struct Pending {
    Operation operation;
    Comm* comm = &communicators::unknown;
    std::int32_t peer = unknown32;
    std::int32_t tag = unknown32;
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

    bool empty() const { return count_.load(std::memory_order_relaxed) == 0; }
    bool concurrent() const { return concurrent_; }
    void allow_concurrent_use() { concurrent_ = true; }

    /// `finish` may adjust the new record, which is active and not persistent.
    template <class Finish>
    [[gnu::always_inline]] void add(std::int64_t handle, runtime::CallSite& origin,
                                    const Pending& pending, Finish finish) {
        const Lock lock(*this);
        if (unused_ == nullptr && !grow()) [[unlikely]]
            return;
        Request& request = *std::exchange(unused_, unused_->next);
        Request*& bucket = bucket_of(handle);
        request.handle = handle;
        request.origin = &origin;
        request.comm = pending.comm;
        request.next = std::exchange(bucket, &request);
        request.serial = step(serial_, 1);
        request.site = origin.id;
        request.communicator = pending.comm->slot;
        request.peer = pending.peer;
        request.tag = pending.tag;
        request.operation = pending.operation;
        request.persistent = false;
        request.active = true;
        finish(request);
        step(count_, 1);
    }

    /// Shows the request, if there is one, to `visit`, which returns whether to keep it.
    template <class Visit>
    [[gnu::always_inline]] void update(std::int64_t handle, std::uint64_t horizon, Visit visit) {
        const Lock lock(*this);
        Request** link = &bucket_of(handle);
        while (*link != nullptr && ((*link)->handle != handle || (*link)->serial > horizon))
            link = &(*link)->next;
        Request* request = *link;
        if (request == nullptr || visit(*request))
            return;
        request->active = false;
        *link = std::exchange(request->next, unused_);
        unused_ = request;
        step(count_, -1);
    }

    /// Those that some request still refers to.
    std::unordered_set<const Comm*> communicators();

private:
    class Lock {
    public:
        explicit Lock(Requests& owner) : flag_(owner.concurrent_ ? &owner.locked_ : nullptr) {
            while (flag_ != nullptr && flag_->exchange(true, std::memory_order_acquire))
                sched_yield();
        }
        ~Lock() {
            if (flag_ != nullptr)
                flag_->store(false, std::memory_order_release);
        }

    private:
        std::atomic<bool>* flag_;
    };

    /// Written under the lock and read without it, so no atomic addition is needed.
    static std::uint64_t step(std::atomic<std::uint64_t>& counter, int by) {
        const std::uint64_t value = counter.load(std::memory_order_relaxed) + by;
        counter.store(value, std::memory_order_relaxed);
        return value;
    }

    Request*& bucket_of(std::int64_t handle) {
        return buckets_[runtime::scatter(static_cast<std::uint64_t>(handle)) & mask_];
    }
    bool grow() noexcept;

    Request** buckets_ = &no_bucket_;
    std::size_t mask_ = 0;
    Request* unused_ = nullptr;
    std::atomic<std::uint64_t> serial_ = 0;
    std::atomic<std::uint64_t> count_ = 0;
    bool concurrent_ = false;
    std::atomic<bool> locked_ = false;
    Request* no_bucket_ = nullptr;
};

inline constinit Requests requests;

} // namespace mpitap::mpi
