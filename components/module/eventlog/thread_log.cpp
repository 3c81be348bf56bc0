#include "thread_log.hpp"

#include <cerrno>

namespace mpitap::eventlog {

/// Bytes at the end of the log, which appear together when it is destroyed. Making one may start
/// a new block, so the log's state is only read afterwards.
class ThreadLog::Record {
public:
    [[gnu::always_inline]] Record(ThreadLog& log, std::uint32_t events, std::size_t extra = 0)
        : log_(log) {
        while (!has_room(log.block_->fill, extra)) [[unlikely]]
            log.next_block();
        fill_ = log.block_->fill + events * Block::one_event;
        start_ = at = &log.block_->bytes[fill_ % Block::one_event];
    }
    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;
    [[gnu::always_inline]] ~Record() {
        publish(*log_.block_, fill_ + static_cast<std::uint32_t>(at - start_));
    }

    void put(Mark mark) { *at++ = static_cast<unsigned char>(mark); }

    [[gnu::always_inline]] void put_unsigned(std::uint64_t number) {
        for (; number >= 0x80; number >>= 7)
            *at++ = static_cast<unsigned char>(number | 0x80);
        *at++ = static_cast<unsigned char>(number);
    }

    [[gnu::always_inline]] void put_signed(std::int64_t number) {
        put_unsigned(static_cast<std::uint64_t>(number) << 1 ^
                     static_cast<std::uint64_t>(number >> 63));
    }

    [[gnu::always_inline]] void put_note_time(std::int64_t ticks) {
        put_signed(ticks - std::exchange(log_.state_.noted, ticks));
    }

    [[gnu::always_inline]] void put_request(std::int64_t request) {
        if (std::exchange(log_.state_.next_request, request + 1) != request) {
            put(Mark::renumber);
            put_signed(request);
        }
    }

    /// `communicator` is the first field, for a kind that names one.
    [[gnu::always_inline]] void put(Detail kind, const log::Fields& fields,
                                    const Communicator* communicator) {
        log::Fields& last = log_.state_.last[static_cast<std::size_t>(kind)];
        unsigned char* const first = at++;
        unsigned head = static_cast<unsigned>(kind) << 4;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < fields.size(); ++i) {
            if (fields[i] == last[i])
                continue;
            head |= 1U << i;
            if (i == 0 && communicator != nullptr)
                put_slot(*communicator);
            else
                put_signed(fields[i] - last[i]);
            last[i] = fields[i];
        }
        *first = static_cast<unsigned char>(head);
    }

    unsigned char* at;

private:
    [[gnu::always_inline]] void put_slot(const Communicator& communicator) {
        const auto slot = static_cast<unsigned>(communicator.identity) % log::communicator_slots;
        const bool known = std::exchange(log_.state_.communicators[slot], communicator.identity) ==
                           communicator.identity;
        *at++ = static_cast<unsigned char>(known ? slot : slot | log::new_slot);
        if (known)
            return;
        put_signed(communicator.identity);
        put_signed(communicator.members > communicator.size ? ~communicator.members
                                                            : communicator.members);
        put_unsigned(static_cast<std::uint32_t>(communicator.label));
    }

    ThreadLog& log_;
    std::uint32_t fill_;
    unsigned char* start_;
};

ThreadLog::ThreadLog(Host& host, Disk& disk, const Policy& policy, std::int32_t thread)
    : ticker_(host.ticker()), ring_(host, disk, policy, thread) {
    block_ = &ring_.current();
}

void ThreadLog::next_block() {
    changing_block_ = true;
    const std::int64_t began = ticker_();
    const int error = errno;
    const bool flushed = ring_.advance();
    errno = error;
    block_ = &ring_.current();
    state_ = {};
    ++run_;
    changing_block_ = false;
    if (!flushed)
        return;
    const std::int64_t ticks = ticker_() - began;
    ++ring_.row().flushes;
    ring_.row().flush_seconds.ticks += ticks;
    Record record(*this, 0);
    record.put(Mark::flush);
    record.put_note_time(began);
    record.put_signed(ticks);
}

void ThreadLog::add_long_call(std::uint32_t site, std::int64_t began, std::int64_t ticks) {
    Record record(*this, 1);
    record.put(Mark::call);
    record.put_unsigned(site);
    record.put_signed(began - std::exchange(state_.call_ended, began + ticks));
    record.put_signed(ticks);
}

void ThreadLog::add_new_poll(std::uint32_t site, PollState& state, std::int64_t began,
                             std::int64_t ticks) {
    if (block_->fill != after_poll_)
        ++run_;
    const std::int64_t offset = began - state_.call_ended;
    if (state.run == run_ && state.record == nullptr && has_room(block_->fill) &&
        static_cast<std::uint64_t>(offset | ticks | (offset + ticks)) >> 31 == 0) {
        const log::Polls polls{1, static_cast<std::uint32_t>(ticks),
                               static_cast<std::uint32_t>(offset),
                               static_cast<std::uint32_t>(offset + ticks)};
        Record record(*this, 0);
        record.put(Mark::polls);
        record.put_unsigned(site);
        state = {run_, record.at, state_.call_ended};
        std::memcpy(record.at, &polls, sizeof polls);
        record.at += sizeof polls;
    } else {
        add_call(site, began, ticks);
        state = {run_};
    }
    after_poll_ = block_->fill;
}

void ThreadLog::add_changed(Detail kind, const Communicator& communicator, std::int64_t a,
                            std::int64_t b, std::int64_t c) {
    Record(*this, 0).put(kind, {communicator.identity, a, b, c}, &communicator);
}

void ThreadLog::add_changed_post(std::int64_t request, const Communicator& communicator,
                                 std::int32_t peer, std::int32_t tag, bool partitioned) {
    Record record(*this, 0);
    record.put_request(request);
    record.put(Detail::post, {communicator.identity, peer, tag, partitioned ? 1 : 0},
               &communicator);
}

void ThreadLog::add_changed_end(Detail kind, std::int64_t request, std::int32_t peer,
                                std::int32_t tag, std::int64_t bytes) {
    Record record(*this, 1);
    record.put(kind, {request - std::exchange(state_.ended_request, request), peer, tag, bytes},
               nullptr);
}

void ThreadLog::add_changed_meet(const Communicator& communicator, std::int64_t number,
                                 std::int64_t sent, std::int64_t received) {
    Record record(*this, 0);
    record.put(
        Detail::meet,
        {communicator.identity, number - std::exchange(state_.meeting, number), sent, received},
        &communicator);
}

void ThreadLog::add_renumbered(std::int64_t request, Mark mark) {
    Record record(*this, 0);
    record.put_request(request);
    record.put(mark);
}

void ThreadLog::add_pause() {
    Record record(*this, 0);
    record.put(Mark::pause);
    record.put_note_time(ticker_());
}

void ThreadLog::add_note(NoteType type, std::int64_t at, const void* row, std::size_t size) {
    if (changing_block_) [[unlikely]] // From a probe in something that a flush calls.
        return;
    Record record(*this, 1, size);
    record.put(Mark::note);
    record.put_unsigned(static_cast<std::uint32_t>(type));
    record.put_note_time(at);
    *record.at++ = static_cast<unsigned char>(size);
    std::memcpy(std::exchange(record.at, record.at + size), row, size);
}

bool ThreadLog::drain(std::int64_t sequence, Block& into) {
    ++run_; // What has been read must not change.
    const bool found = ring_.drain(sequence, into);
    if (!block_->kept && ring_.has_room())
        next_block();
    return found;
}

} // namespace mpitap::eventlog
