// The two things that a handle of mpitap/eventlog.h can read.
#pragma once

#include "framework/store/read/stored_run.hpp"

#include <deque>

/// A note has for its `request` an index into what the source keeps of the batch.
struct mpitap_log {
    using Event = mpitap::trace::Event;

    virtual ~mpitap_log() = default;

    /// Forgets the batch before.
    virtual std::vector<Event> read(std::size_t room) = 0;
    virtual void resize(std::size_t bytes) = 0;
    virtual std::int64_t lost() = 0;
    virtual double seconds(std::int64_t time) = 0;
    virtual const mpitap::trace::Stream& stream_of(const Event& event) = 0;
    virtual mpitap::trace::Place place_of(const Event& event) = 0;
    virtual mpitap::trace::Note note_of(const Event& event) = 0;
    virtual std::string_view communicator_of(const Event& event) = 0;

    std::deque<std::string> texts; ///< That were handed out for this batch.
};

namespace mpitap::eventlog {

std::unique_ptr<mpitap_log> open_run(const char* directory);
std::unique_ptr<mpitap_log> open_own();

} // namespace mpitap::eventlog
