// The two queue variables of an MPICH built with --enable-mpit-pvars, under its names and types.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::mpit {

class QueueLengths {
public:
    static constexpr const char* unexpected_name = "unexpected_recvq_length";

    explicit QueueLengths(Host& host) {
        host.publish({{"posted_recvq_length", VariableClass::level,
                       "Non-blocking receives that are posted and that the program has not yet "
                       "completed; the library may have matched some of them",
                       "receives", VariableType::uint32},
                      [this] { return posted(); }});
        host.publish(
            {{unexpected_name, VariableClass::level,
              "Messages that have arrived and match no receive", "messages", VariableType::uint32},
             [this] { return unexpected(); }});
    }

    void start(Library& library) {
        const std::scoped_lock lock(mutex_);
        library_ = &library;
        running_ = true;
        if (!library.can_count_unexpected() || !library.counts_everything())
            unexpected_.reset();
    }

    /// From a call that communicates, where counting is always safe. It is for the readers that
    /// cannot count; one that can is about to if the length `is_recorded`.
    void sample(bool is_recorded) {
        const std::scoped_lock lock(mutex_);
        if (!is_recorded || !library_->can_count_between_calls())
            count();
    }

    void end() {
        const std::scoped_lock lock(mutex_);
        count();
        running_ = false;
    }

private:
    void count() {
        if (!running_ || !library_->can_count_unexpected())
            return;
        const auto length = library_->count_unexpected([](const Queued&) {});
        unexpected_.reset();
        if (length && library_->counts_everything())
            unexpected_ = static_cast<double>(*length);
    }

    /// Where the queue cannot be looked at, on this thread or any longer, the latest count.
    std::optional<double> unexpected() {
        const std::scoped_lock lock(mutex_);
        if (running_ && library_->can_count_between_calls())
            count();
        return unexpected_;
    }

    double posted() {
        const std::scoped_lock lock(mutex_);
        return library_ != nullptr ? static_cast<double>(library_->posted()) : 0;
    }

    std::mutex mutex_;
    Library* library_ = nullptr;
    bool running_ = false;
    std::optional<double> unexpected_ = 0;
};

} // namespace mpitap::mpit
