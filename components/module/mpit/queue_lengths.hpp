// The two queue variables of an MPICH built with --enable-mpit-pvars, under its names and types.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::mpit {

class QueueLengths {
public:
    explicit QueueLengths(Host& host) {
        host.publish({{"posted_recvq_length", VariableClass::level,
                       "Non-blocking receives that are posted and that the program has not yet "
                       "completed; the library may have matched some of them",
                       "receives", VariableType::uint32},
                      [this] { return posted(); }});
        host.publish(
            {{"unexpected_recvq_length", VariableClass::level,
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

    void end() {
        unexpected();
        const std::scoped_lock lock(mutex_);
        running_ = false;
    }

    /// Where the queue cannot be looked at, on this thread or any longer, the latest count.
    std::optional<double> unexpected() {
        const std::scoped_lock lock(mutex_);
        if (running_ && library_->can_count_unexpected() && library_->can_count_between_calls()) {
            const auto count = library_->count_unexpected([](const Queued&) {});
            unexpected_.reset();
            if (count && library_->counts_everything())
                unexpected_ = static_cast<double>(*count);
        }
        return unexpected_;
    }

private:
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
