#include "thread_probes.hpp"

namespace mpitap::probes {
namespace {

constexpr std::size_t deepest = 1024;

} // namespace

void ThreadProbes::wrap_or_grow(Part& part) {
    const Probe& probe = part.probe;
    if (part.latest.size() == keep_)
        part.next = 0;
    else
        part.latest.push_back(&host_.add_row(
            events_table,
            Occurrence{probe.name.group, probe.name.name, 0, {}, number_, {probe.format}}));
}

void ThreadProbes::enter(Part& part, bool paused) {
    Region& sums = paused ? uncounted_ : *part.region;
    add_to(sums.calls, 1);
    if (depth_ == deepest) [[unlikely]] {
        ++part.too_deep;
        return;
    }
    if (depth_ == stack_.size()) [[unlikely]]
        stack_.push_back({&host_.add_row(
            open_table, Frame{.thread = number_, .depth = static_cast<std::int32_t>(depth_)})});
    const std::int64_t now = ticker_();
    if (depth_ > 0) {
        const Entered& outer = stack_[depth_ - 1];
        outer.sums->exclusive_seconds.ticks +=
            now - std::exchange(outer.frame->resumed_at.ticks, unknown);
    }
    Entered& entered = stack_[depth_++];
    entered.part = &part;
    entered.sums = &sums;
    Frame& frame = *entered.frame;
    frame.group = part.probe.name.group;
    frame.name = part.probe.name.name;
    frame.entered_at = frame.resumed_at = {now};
    frame.mpi_before = in_mpi_;
    ++part.open;
    frame.outermost = !paused && !std::exchange(part.timed, true);
    std::atomic_ref(frame.open).store(!paused, std::memory_order_release);
    if (log_ != nullptr && !paused)
        log_->add_note(part.probe.note, now, &now, 0);
}

void ThreadProbes::pop(std::int64_t now) {
    const auto& [frame, part, sums] = stack_[--depth_];
    const bool counted = std::exchange(frame->open, false);
    part->too_deep = 0;
    --part->open;
    sums->exclusive_seconds.ticks += now - frame->resumed_at.ticks;
    if (frame->outermost) {
        part->timed = false;
        add_to(sums->seconds.ticks, now - frame->entered_at.ticks);
        sums->mpi_seconds.ticks += in_mpi_.ticks - frame->mpi_before.ticks;
    }
    if (depth_ > 0)
        stack_[depth_ - 1].frame->resumed_at.ticks = now;
    if (log_ != nullptr && counted)
        log_->add_note(part->probe.end_note, now, &now, 0);
}

void ThreadProbes::leave(Part& part) {
    if (part.too_deep > 0) [[unlikely]] {
        --part.too_deep;
    } else if (part.open == 0) [[unlikely]] {
        ++part.region->unbalanced;
    } else {
        const std::int64_t now = ticker_();
        // Regions within it that a jump or an exception has left open end with it.
        for (; stack_[depth_ - 1].part != &part; pop(now))
            ++stack_[depth_ - 1].sums->unbalanced;
        pop(now);
    }
}

void ThreadProbes::leave_all() {
    for (const std::int64_t now = ticker_(); depth_ > 0; pop(now))
        ++stack_[depth_ - 1].sums->unbalanced;
}

} // namespace mpitap::probes
