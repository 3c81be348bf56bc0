#include "framework/store/read/log/blocks.hpp"

#include "framework/store/files.hpp"

#include <fcntl.h>

namespace mpitap::store {
namespace {

using log::Block;

/// No descriptor stays open, as a run may have more logs than a process may have files.
void read_blocks(const std::filesystem::path& path, std::size_t first, std::span<Block> into) {
    const File file(path, O_RDONLY | O_NONBLOCK);
    if (file.read_at(first * sizeof(Block), {reinterpret_cast<char*>(into.data()),
                                             into.size_bytes()}) != into.size_bytes())
        file.fail(EIO);
}

std::int64_t events_through(const Block& block) {
    constexpr std::int64_t beyond_any_run = std::int64_t{1} << 48;
    return std::clamp<std::int64_t>(block.first_event, 0, beyond_any_run) + block.events();
}

} // namespace

StoredBlocks::StoredBlocks(std::filesystem::path side_file, std::vector<const Block*> in_rank_file)
    : side_file_(std::move(side_file)), unflushed_(std::move(in_rank_file)) {
    if (std::error_code absent; std::filesystem::is_regular_file(side_file_, absent))
        flushed_ = std::filesystem::file_size(side_file_) / sizeof(Block);
    if (flushed_ > 0) {
        Block last;
        read_blocks(side_file_, flushed_ - 1, {&last, 1});
        all_events_ = kept_events_ = events_through(last);
        bytes_ = static_cast<std::int64_t>(flushed_ * sizeof last);
    }
    for (const Block* block : unflushed_)
        all_events_ = std::max(all_events_, events_through(*block));
    std::erase_if(unflushed_, [&](const Block* block) {
        return !block->kept || block->used() == 0 ||
               block->sequence < static_cast<std::int64_t>(flushed_);
    });
    std::ranges::sort(unflushed_,
                      [](const Block* a, const Block* b) { return a->sequence < b->sequence; });
    for (const Block* block : unflushed_) {
        kept_events_ += block->events();
        bytes_ += static_cast<std::int64_t>(offsetof(Block, bytes) + block->used());
    }
}

std::function<const Block*()> StoredBlocks::from_start() const {
    static constexpr std::size_t at_a_time = 16;
    return [this, next = std::size_t{0}, buffer = std::vector<Block>()]() mutable -> const Block* {
        const std::size_t index = next++;
        if (index >= flushed_)
            return index - flushed_ < unflushed_.size() ? unflushed_[index - flushed_] : nullptr;
        if (index % at_a_time == 0) {
            buffer.resize(std::min(at_a_time, flushed_ - index));
            read_blocks(side_file_, index, buffer);
        }
        return &buffer[index % at_a_time];
    };
}

} // namespace mpitap::store
