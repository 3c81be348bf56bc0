// One thread's blocks in order: those in its side file, then those still in its rank's file.
#pragma once

#include "framework/store/read/rank_file.hpp"

#include <mpitap/log_layout.hpp>

namespace mpitap::store {

class StoredBlocks {
public:
    /// `in_rank_file` are the thread's rows of eventlog.blocks.
    StoredBlocks(std::filesystem::path side_file, std::vector<const log::Block*> in_rank_file);

    std::int64_t kept_events() const { return kept_events_; }
    std::int64_t all_events() const { return all_events_; }
    std::int64_t bytes() const { return bytes_; }

    /// Gives the blocks one by one, then null. Each is valid until the next.
    std::function<const log::Block*()> from_start() const;

private:
    std::filesystem::path side_file_;
    std::size_t flushed_ = 0;
    std::vector<const log::Block*> unflushed_;
    std::int64_t kept_events_ = 0;
    std::int64_t all_events_ = 0;
    std::int64_t bytes_ = 0;
};

} // namespace mpitap::store
