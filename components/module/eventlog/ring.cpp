#include "ring.hpp"

#include <ranges>

namespace mpitap::eventlog {
namespace {

using log::ThreadRow;
using Full = Policy::Full;

constexpr std::array block_columns{
    MPITAP_COLUMN(Block, thread, max, "", "The thread's number within the rank"),
    MPITAP_COLUMN(Block, sequence, max, "", "The block's number within the thread"),
    MPITAP_COLUMN(Block, first_event, max, "", "How many events came before it"),
    MPITAP_COLUMN(Block, kept, max, "", "False if its events were only counted"),
};

constexpr std::array thread_columns{
    MPITAP_COLUMN(ThreadRow, thread, key, "", "The thread's number within the rank"),
    MPITAP_COLUMN(ThreadRow, flushes, sum, "", "How often its log was written out"),
    MPITAP_COLUMN(ThreadRow, flush_seconds, sum, "seconds", "How long it stood still for that"),
    MPITAP_COLUMN(ThreadRow, drained, sum, "", "Events that only the program has, which took them"),
    MPITAP_COLUMN(ThreadRow, filtered, max, "", "A filter left out calls that matching needs"),
    MPITAP_COLUMN(ThreadRow, clock_domain, max, "", "Equal for ranks that read one clock"),
};

} // namespace

constinit const Table blocks_table{.name = "eventlog.blocks",
                                   .help = "The parts of the logs that are in the ranks' own files",
                                   .columns = block_columns};
constinit const Table threads_table{
    .name = "eventlog.threads", .help = "Each thread's log", .columns = thread_columns};

void Disk::measure() {
    if (to_leave_ == unknown)
        to_leave_ = host_.side_file("")->free_space() / 2;
}

bool Disk::append(SideFile& file, std::span<const std::string_view> blocks) {
    const auto size = static_cast<std::int64_t>(blocks.size() * sizeof(Block));
    try {
        if (to_leave_ == unknown) {
            host_.begin_recording();
            measure();
        }
        if (limit_ != 0 && (written_ += size) > limit_)
            throw std::runtime_error("module_eventlog_limit was reached");
        if (file.free_space() - size < to_leave_)
            throw std::runtime_error("half of the disk's free space is gone");
        file.append(blocks);
        return true;
    } catch (const std::system_error& error) {
        host_.warn("the event log stops early: " + error.code().message());
    } catch (const std::runtime_error& error) {
        host_.warn(std::string("the event log stops early: ") + error.what());
    }
    return false;
}

Ring::Ring(Host& host, Disk& disk, const Policy& policy, std::int32_t thread)
    : host_(host), disk_(disk),
      row_(host.add_row(threads_table, ThreadRow{thread, host.text(host.clock_domain())})),
      full_(policy.full), kept_{&new_block()}, current_(kept_.front()),
      file_(host.side_file(log::side_file_name(thread))) {
    resize(policy.size);
}

bool Ring::resize(std::int64_t bytes) {
    if (bytes < Policy::least_size || bytes > Policy::most_size)
        return false;
    capacity_ = static_cast<std::size_t>(bytes) / sizeof(Block);
    // Growing later would delay the program.
    while (full_ == Full::drop && kept_.size() + spare_.size() <= capacity_)
        spare_.push_back(&new_block());
    return true;
}

bool Ring::has_room() const {
    return kept_.size() < capacity_ || kept_.front()->sequence < drained_;
}

bool Ring::advance() {
    const std::int64_t sequence = current_->sequence + 1;
    const std::int64_t first_event = current_->first_event + current_->events();
    lost_ = lost();
    const bool flushed = full_ == Full::flush && kept_.size() >= capacity_ && flush();
    while (kept_.size() >= capacity_ && (full_ == Full::overwrite || has_room()))
        free_oldest();

    const bool kept = kept_.size() < capacity_;
    if (kept || counting_ == nullptr) {
        if (spare_.empty())
            spare_.push_back(&new_block());
        (kept ? kept_.emplace_back() : counting_) = spare_.back();
        spare_.pop_back();
    }
    current_ = kept ? kept_.back() : counting_;
    // In this order, so that it is a true block wherever the process is killed.
    std::atomic_ref(current_->fill).store(0, std::memory_order_release);
    std::atomic_ref(current_->first_event).store(first_event, std::memory_order_release);
    std::atomic_ref(current_->kept).store(kept, std::memory_order_release);
    std::atomic_ref(current_->sequence).store(sequence, std::memory_order_release);
    return flushed;
}

bool Ring::flush() {
    std::vector<std::string_view> blocks;
    blocks.reserve(kept_.size());
    for (const Block* block : kept_)
        blocks.emplace_back(reinterpret_cast<const char*>(block), sizeof *block);
    if (!disk_.append(*file_, blocks)) {
        full_ = Full::drop;
        return false;
    }
    flushed_ += std::ssize(kept_);
    spare_.append_range(std::views::reverse(kept_));
    kept_.clear();
    return true;
}

void Ring::free_oldest() {
    Block& oldest = *spare_.emplace_back(kept_.front());
    kept_.pop_front();
    oldest.kept = false;
    (oldest.sequence < drained_ ? row_.drained : lost_) += oldest.events();
}

bool Ring::drain(std::int64_t sequence, Block& into) {
    drained_ = std::max(drained_, std::min(sequence, current_->sequence));
    if (sequence < flushed_) {
        file_->read(sequence * std::int64_t{sizeof into},
                    {reinterpret_cast<char*>(&into), sizeof into});
        return true;
    }
    const auto found = std::ranges::partition_point(
        kept_, [&](const Block* block) { return block->sequence < sequence; });
    if (found != kept_.end())
        into = **found;
    return found != kept_.end();
}

} // namespace mpitap::eventlog
