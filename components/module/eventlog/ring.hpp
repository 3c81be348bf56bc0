// Where one thread's blocks are kept, and what happens when they run out.
#pragma once

#include <mpitap/log_layout.hpp>

#include <deque>

namespace mpitap::eventlog {

using log::Block;

extern const Table blocks_table, threads_table;

struct Policy {
    enum class Full : std::uint8_t { flush, drop, overwrite };
    static constexpr std::int64_t least_size = 8 << 10, most_size = 1 << 30;

    Full full;
    std::int64_t size;
};

/// What a rank's threads may still write to the run directory.
class Disk {
public:
    /// A `limit` of zero is none.
    Disk(Host& host, std::int64_t limit) : host_(host), limit_(limit) {}

    /// The logs leave half of the space that is free when this is first called.
    void measure();
    /// False, with a warning, if there is no room or the write fails.
    bool append(SideFile& file, std::span<const std::string_view> blocks);

private:
    Host& host_;
    std::int64_t limit_;
    std::atomic<std::int64_t> written_ = 0;
    std::atomic<std::int64_t> to_leave_ = unknown;
};

class Ring {
public:
    Ring(Host& host, Disk& disk, const Policy& policy, std::int32_t thread);

    Block& current() { return *current_; }
    log::ThreadRow& row() { return row_; }

    /// Starts the next block. Returns whether that took a flush.
    bool advance();
    /// Whether the next block would be kept, with no flush and no loss.
    bool has_room() const;

    // As in Log.
    bool drain(std::int64_t sequence, Block& into);
    bool resize(std::int64_t bytes);
    std::int64_t lost() const { return lost_ + (current_->kept ? 0 : current_->events()); }

private:
    Block& new_block() { return host_.add_row(blocks_table, Block{.thread = row_.thread}); }
    bool flush();
    void free_oldest();

    Host& host_;
    Disk& disk_;
    log::ThreadRow& row_;
    Policy::Full full_;
    std::size_t capacity_ = 0;
    std::deque<Block*> kept_; ///< The oldest first.
    std::vector<Block*> spare_;
    Block* counting_ = nullptr; ///< Takes the events that are dropped.
    Block* current_;
    std::unique_ptr<SideFile> file_;
    std::int64_t flushed_ = 0; ///< The blocks before this one are in the file.
    std::int64_t drained_ = 0; ///< The program has read those before this one.
    std::int64_t lost_ = 0;
};

} // namespace mpitap::eventlog
