// Several threads' logs as one sequence of events, in the run's time.
#pragma once

#include "framework/store/read/log/blocks.hpp"
#include "framework/store/read/log/log_decoder.hpp"
#include "framework/store/read/log/time_map.hpp"

#include <deque>

namespace mpitap::store {

class Timeline {
public:
    /// One pass over one thread's log. A pass has either calls or notes: each kind is logged in
    /// order, but a note within a call comes before that call.
    struct Source {
        const StoredBlocks& blocks;
        LogDecoder::Setup setup;
        const TimeMap& time;
        std::int64_t end;                       ///< In ticks: when the rank was last seen.
        std::vector<trace::Event> unfinished{}; ///< Also in ticks.
    };

    void add(Source source);

    /// Null at the end. Valid until the next call.
    const trace::Event* next() {
        if (current_ == nullptr) [[unlikely]]
            return change_lane();
        ++current_->next;
        if (current_->next != current_->end &&
            (heap_.empty() || current_->next->began <= heap_.front().first)) [[likely]]
            return current_->next;
        return change_lane();
    }

    /// For the note that next() gave last.
    std::string_view row() const { return current_->decoder.row_of(*current_->next); }

private:
    struct Lane {
        explicit Lane(Source from);
        /// False at the log's end.
        bool refill();

        Source source;
        std::function<const log::Block*()> next_block;
        LogDecoder decoder;
        const trace::Event *next = nullptr, *end = nullptr;
        std::size_t given = 0;
        bool finished = false;
    };

    const trace::Event* change_lane();
    void queue(Lane& lane);

    std::deque<Lane> lanes_;
    Lane* current_ = nullptr;
    /// The other lanes, by their next events; the earliest is in front.
    std::vector<std::pair<std::int64_t, Lane*>> heap_;
};

} // namespace mpitap::store
