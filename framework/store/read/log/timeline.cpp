#include "framework/store/read/log/timeline.hpp"

namespace mpitap::store {
namespace {

constexpr std::size_t events_at_a_time = 256;

constexpr auto later = [](const auto& a, const auto& b) { return a.first > b.first; };

} // namespace

Timeline::Lane::Lane(Source from)
    : source(std::move(from)), next_block(source.blocks.from_start()), decoder(source.setup) {}

bool Timeline::Lane::refill() {
    decoder.drop(given);
    auto& events = decoder.events;
    for (given = 0; given == 0 && !finished;) {
        const std::size_t enough = events.size() + events_at_a_time;
        while (!finished && !decoder.decode(enough)) {
            if (const log::Block* block = next_block()) {
                decoder.take(*block);
                continue;
            }
            finished = true;
            decoder.finish(source.blocks.all_events(), source.end);
            for (const trace::Event& call : source.unfinished)
                decoder.add_unfinished(call);
        }
        given = finished ? events.size() : decoder.settled();
    }
    next = events.data();
    end = next + given;
    for (trace::Event* event = events.data(); event != end; ++event)
        if (event->is_detail()) {
            event->began = event[-1].began;
            event->ended = event[-1].ended;
        } else {
            event->began = source.time(event->began);
            event->ended = source.time(event->ended);
            event->inside = event->type == trace::Event::Type::polls
                                ? static_cast<std::int64_t>(
                                      source.time.span(event->inside % (std::int64_t{1} << 56)))
                                : 0;
        }
    return given != 0;
}

void Timeline::add(Source source) {
    queue(lanes_.emplace_back(std::move(source)));
}

void Timeline::queue(Lane& lane) {
    if (lane.next == lane.end && !lane.refill())
        return;
    heap_.emplace_back(lane.next->began, &lane);
    std::ranges::push_heap(heap_, later);
}

const trace::Event* Timeline::change_lane() {
    if (current_ != nullptr)
        queue(*std::exchange(current_, nullptr));
    if (heap_.empty())
        return nullptr;
    std::ranges::pop_heap(heap_, later);
    current_ = heap_.back().second;
    heap_.pop_back();
    return current_->next;
}

} // namespace mpitap::store
