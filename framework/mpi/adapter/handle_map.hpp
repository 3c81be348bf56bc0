// From an MPI handle to our record of it, with no lock on a hit.
#pragma once

#include <mpitap/lookup.hpp>

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <utility>

namespace mpitap::mpi {

/// A Record has `std::atomic<std::int64_t> handle`. Its memory must never be released: another
/// thread may still compare the handle of a record that has been erased.
template <class Record>
class HandleMap {
public:
    /// Null if `handle` has no record, or if it is not at hand.
    [[gnu::always_inline]] Record* cached(std::int64_t handle) {
        Record* record = slot(handle).load(std::memory_order_acquire);
        if (record == nullptr || record->handle.load(std::memory_order_acquire) != handle)
            [[unlikely]]
            return nullptr;
        return record;
    }

    /// Null if `handle` has no record.
    Record* find(std::int64_t handle) {
        const std::scoped_lock lock(mutex_);
        if (all_ == nullptr || !all_->contains(handle))
            return nullptr;
        return slot(handle) = all_->at(handle);
    }

    /// Returns the record that `handle` had before, if any. A null `record` erases.
    Record* replace(std::int64_t handle, Record* record) {
        const std::scoped_lock lock(mutex_);
        if (all_ == nullptr)
            all_ = new std::unordered_map<std::int64_t, Record*>;
        Record* before = std::exchange((*all_)[handle], record);
        if (before != nullptr)
            before->handle = erased;
        if (record != nullptr)
            record->handle = handle;
        else
            all_->erase(handle);
        return before;
    }

    void for_each(auto visit) {
        const std::scoped_lock lock(mutex_);
        if (all_ != nullptr)
            for (const auto& [handle, record] : *all_)
                visit(*record);
    }

private:
    static constexpr std::int64_t erased = -1;

    std::atomic<Record*>& slot(std::int64_t handle) {
        return cache_[scatter(static_cast<std::uint64_t>(handle)) % cache_.size()];
    }

    std::array<std::atomic<Record*>, 4096> cache_{};
    std::mutex mutex_;
    std::unordered_map<std::int64_t, Record*>* all_ = nullptr; ///< Outlives every destructor.
};

} // namespace mpitap::mpi
