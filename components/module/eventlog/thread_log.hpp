// Encodes one thread's events. Whatever the commonest calls need is inline; see
// mpitap/log_layout.hpp for the bytes.
#pragma once

#include "ring.hpp"

#include <bit>
#include <cstring>

namespace mpitap::eventlog {

using log::Detail;
using log::Mark;

/// A site's part in the run of polls that its thread may be in.
struct PollState {
    std::uint64_t run = 0;
    unsigned char* record = nullptr; ///< A log::Polls, from the site's second poll on.
    std::int64_t base = 0;           ///< What its times count from.
};

class ThreadLog final : public Log {
public:
    ThreadLog(Host& host, Disk& disk, const Policy& policy, std::int32_t thread);

    [[gnu::always_inline]] void add_call(std::uint32_t site, std::int64_t began,
                                         std::int64_t ticks) {
        const std::uint32_t fill = block_->fill;
        const auto gap = static_cast<std::uint64_t>(began - state_.call_ended);
        const auto taken = static_cast<std::uint64_t>(ticks);
        if ((gap | taken | std::uint64_t{site} * (0x10000 / log::short_call_sites)) > 0xffff ||
            !has_room(fill)) [[unlikely]]
            return add_long_call(site, began, ticks);
        state_.call_ended = began + ticks;
        const std::uint64_t record =
            std::byteswap(static_cast<std::uint16_t>(log::short_call | site)) | gap << 16 |
            taken << 32;
        Block& block = *block_;
        std::memcpy(&block.bytes[fill % Block::one_event], &record, sizeof record);
        publish(block, fill + 6 + Block::one_event);
    }

    /// A call that may have found nothing. If it did find something, it has added a detail.
    [[gnu::always_inline]] void add_poll(std::uint32_t site, PollState& state, std::int64_t began,
                                         std::int64_t ticks) {
        const auto ended = static_cast<std::uint64_t>(began + ticks - state.base);
        if (block_->fill != after_poll_ || state.run != run_ || state.record == nullptr ||
            (ended | static_cast<std::uint64_t>(ticks)) >> 31 != 0) [[unlikely]]
            return add_new_poll(site, state, began, ticks);
        unsigned char* const record = state.record;
        std::uint64_t count_and_inside = 0;
        std::memcpy(&count_and_inside, record, sizeof count_and_inside);
        count_and_inside += 1 + (static_cast<std::uint64_t>(ticks) << 32);
        std::memcpy(record, &count_and_inside, sizeof count_and_inside);
        std::memcpy(record + offsetof(log::Polls, ended), &ended, sizeof log::Polls::ended);
    }

    [[gnu::always_inline]] void add(Detail kind, const Communicator& communicator, std::int64_t a,
                                    std::int64_t b, std::int64_t c) {
        if (!repeat(kind, {communicator.identity, a, b, c}, 0)) [[unlikely]]
            add_changed(kind, communicator, a, b, c);
    }

    [[gnu::always_inline]] void add_post(std::int64_t request, const Communicator& communicator,
                                         std::int32_t peer, std::int32_t tag, bool partitioned) {
        if (request == state_.next_request &&
            repeat(Detail::post, {communicator.identity, peer, tag, partitioned ? 1 : 0}, 0))
            [[likely]]
            ++state_.next_request;
        else
            add_changed_post(request, communicator, peer, tag, partitioned);
    }

    [[gnu::always_inline]] void add_begin(std::int64_t request, Mark mark) {
        const std::uint32_t fill = block_->fill;
        if (request != state_.next_request || !has_room(fill)) [[unlikely]]
            return add_renumbered(request, mark);
        ++state_.next_request;
        put_byte(static_cast<unsigned>(mark), fill, 0);
    }

    [[gnu::always_inline]] void add_end(Detail kind, std::int64_t request, std::int32_t peer,
                                        std::int32_t tag, std::int64_t bytes) {
        if (repeat(kind, {request - state_.ended_request, peer, tag, bytes}, 1)) [[likely]]
            state_.ended_request = request;
        else
            add_changed_end(kind, request, peer, tag, bytes);
    }

    [[gnu::always_inline]] void add_meet(const Communicator& communicator, std::int64_t number,
                                         std::int64_t sent, std::int64_t received) {
        if (repeat(Detail::meet, {communicator.identity, number - state_.meeting, sent, received},
                   0)) [[likely]]
            state_.meeting = number;
        else
            add_changed_meet(communicator, number, sent, received);
    }

    void add_pause();
    std::uint32_t new_site_number() { return sites_++; }
    void mark_filtered() { ring_.row().filtered = true; }

    void add_note(NoteType type, std::int64_t at, const void* row, std::size_t size) override;
    bool drain(std::int64_t sequence, Block& into) override;
    bool resize(std::int64_t bytes) override { return ring_.resize(bytes); }
    std::int64_t lost() const override { return ring_.lost(); }

private:
    class Record;

    /// Two records, unless one is a note.
    static constexpr std::size_t margin = 72;

    /// What the reader knows from the block so far.
    struct State {
        std::int64_t call_ended = 0;
        std::int64_t next_request = 0;
        std::int64_t ended_request = 0;
        std::int64_t meeting = 0;
        std::array<log::Fields, static_cast<std::size_t>(Detail::count)> last{};
        std::int64_t noted = 0;
        std::array<std::int64_t, log::communicator_slots> communicators{};
    };

    static bool has_room(std::uint32_t fill, std::size_t more = 0) {
        return fill % Block::one_event <= sizeof Block::bytes - margin - more;
    }

    /// Last, so that a killed process leaves no half of a record.
    static void publish(Block& block, std::uint32_t fill) {
        std::atomic_ref(block.fill).store(fill, std::memory_order_release);
    }

    [[gnu::always_inline]] void put_byte(unsigned byte, std::uint32_t fill, std::uint32_t events) {
        Block& block = *block_;
        block.bytes[fill % Block::one_event] = static_cast<unsigned char>(byte);
        publish(block, fill + 1 + events * Block::one_event);
    }

    /// Adds the one byte that says "as the last of its kind", if that is so.
    [[gnu::always_inline]] bool repeat(Detail kind, const log::Fields& fields,
                                       std::uint32_t events) {
        const log::Fields& last = state_.last[static_cast<std::size_t>(kind)];
        const std::uint32_t fill = block_->fill;
        if (fields[0] != last[0] || fields[1] != last[1] || fields[2] != last[2] ||
            fields[3] != last[3] || !has_room(fill)) [[unlikely]]
            return false;
        put_byte(static_cast<unsigned>(kind) << 4, fill, events);
        return true;
    }

    void add_long_call(std::uint32_t site, std::int64_t began, std::int64_t ticks);
    void add_new_poll(std::uint32_t site, PollState& state, std::int64_t began, std::int64_t ticks);
    void add_changed(Detail kind, const Communicator& communicator, std::int64_t a, std::int64_t b,
                     std::int64_t c);
    void add_changed_post(std::int64_t request, const Communicator& communicator, std::int32_t peer,
                          std::int32_t tag, bool partitioned);
    void add_changed_end(Detail kind, std::int64_t request, std::int32_t peer, std::int32_t tag,
                         std::int64_t bytes);
    void add_changed_meet(const Communicator& communicator, std::int64_t number, std::int64_t sent,
                          std::int64_t received);
    void add_renumbered(std::int64_t request, Mark mark);
    void next_block();

    Block* block_ = nullptr;
    std::uint32_t after_poll_ = 0; ///< The block's fill when the last poll was added.
    std::uint64_t run_ = 1;        ///< Counts the runs of polls.
    State state_;
    std::uint32_t sites_ = 0;
    bool changing_block_ = false;
    Ticker ticker_;
    Ring ring_;
};

} // namespace mpitap::eventlog
