#include "timeline.hpp"

#include <mpitap/trace_wording.hpp>

#include <fmt/compile.h>

#include <ostream>

namespace mpitap::text_format {
namespace {

using trace::Event;
using Type = Event::Type;

struct Seconds {
    explicit Seconds(std::int64_t nanoseconds)
        : whole(std::max<std::int64_t>(nanoseconds, 0) / 1'000'000'000),
          part(std::max<std::int64_t>(nanoseconds, 0) % 1'000'000'000) {}
    std::int64_t whole, part;
};

std::string what_happened(trace::Cursor& cursor, const Event& event, const std::string& place) {
    switch (event.type) {
    case Type::polls:
        return event.count == 1
                   ? place
                   : fmt::format("{} polled {} times, for {} inside", place, event.count,
                                 wording::seconds(static_cast<double>(event.inside) / 1e9));
    case Type::unfinished:
        return place + " did not return";
    case Type::note: {
        const trace::Note note = cursor.describe();
        return wording::printable(fmt::format("{} {}", note.name, wording::content(note)));
    }
    case Type::flush:
        return "mpitap flushed the log";
    case Type::loss:
        return fmt::format("mpitap lost {}",
                           event.count > 0
                               ? wording::count(static_cast<std::size_t>(event.count), "event")
                               : "a damaged part");
    case Type::pause:
        return "mpitap was paused";
    default:
        return place;
    }
}

} // namespace

void write_timeline(std::ostream& out, trace::Trace& trace, const trace::Selection& selection) {
    constexpr std::size_t bytes_at_a_time = 1 << 16;
    std::vector<std::string> places;
    for (const trace::Place& place : trace.places())
        places.push_back(wording::printable(
            fmt::format("{} {}", place.function, wording::brief_site(place.site))));

    std::string lines = "#       began  rank thread      seconds  event";
    const auto cursor = trace.events(selection);
    for (const Event* event = nullptr; out && (event = cursor->next()) != nullptr;) {
        if (event->is_detail()) {
            lines.append("; ").append(wording::printable(
                wording::detail(*event, trace.communicator_name(event->communicator))));
            continue;
        }
        const trace::Stream& stream = trace.streams()[static_cast<std::size_t>(event->stream)];
        const Seconds began(event->began), took(event->ended - event->began);
        fmt::format_to(std::back_inserter(lines),
                       FMT_COMPILE("\n{:3}.{:09} {:5} {:6} {:2}.{:09}  {}"), began.whole,
                       began.part, stream.rank, stream.thread, took.whole, took.part,
                       what_happened(*cursor, *event, places[event->place]));
        if (lines.size() > bytes_at_a_time) {
            out << lines;
            lines.clear();
        }
    }
    out << lines << '\n';
}

} // namespace mpitap::text_format
