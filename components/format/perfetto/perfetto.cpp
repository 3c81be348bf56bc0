// A trace for Perfetto's viewer: a track for each thread, arrows for messages, and counters.
#include "packets.hpp"

#include <mpitap/trace_wording.hpp>

#include <fmt/core.h>

namespace mpitap::perfetto {
namespace {

using trace::Event;
using Track = Packets::Track;
using Type = Event::Type;

class Exporter final : public trace::Listener {
public:
    Exporter(std::ostream& out, trace::Trace& trace, const trace::Selection& selection)
        : packets_(out), trace_(trace), selection_(selection), threads_(trace.streams().size()) {
        for (Thread* thread = threads_.data(); const trace::Stream& stream : trace.streams()) {
            if (selection.ranks.has(stream.rank)) {
                auto [process, is_new] = processes_.try_emplace(stream.rank);
                if (is_new) // Perfetto keeps process 0 for the kernel.
                    process->second = packets_.add_process(
                        stream.rank + 1, fmt::format("rank {} on {}", stream.rank, stream.host));
                thread->calls =
                    packets_.add_child(process->second, fmt::format("thread {}", stream.thread));
            }
            ++thread;
        }
    }

    void write_events() {
        const auto cursor = trace_.events(selection_);
        while (const Event* event = cursor->next()) {
            if (event->is_detail()) {
                add_detail(*event);
                continue;
            }
            end_slice();
            if (event->type == Type::note)
                add_note(*event, cursor->describe());
            else
                begin_slice(*event);
        }
        end_slice();
    }

    void on_pair(const trace::Pair& pair) override {
        if (!pair.sent || !pair.received || !shows(pair.sent) || !shows(pair.received))
            return;
        const auto describe = [&](Fields& fields, std::int32_t peer) {
            fields.annotate("peer", peer);
            fields.annotate("tag", pair.tag);
            fields.annotate("bytes", pair.bytes);
            if (pair.doubt != trace::Doubt::none)
                fields.annotate("doubt", word_of(pair.doubt));
        };
        ++flows_;
        packets_.add_event(thread(pair.sent.stream).calls, Phase::instant, pair.sent.began, "send",
                           [&](Fields fields) {
                               describe(fields, pair.receiver);
                               fields.start_flow(flows_);
                           });
        // Just inside the call, so that the viewer shows it there.
        packets_.add_event(thread(pair.received.stream).calls, Phase::instant,
                           pair.received.ended - 1, "receive", [&](Fields fields) {
                               describe(fields, pair.sender);
                               fields.end_flow(flows_);
                           });
    }

    void write_depths(Run& run) {
        for (const Record& depth : run.records("matching.depth"))
            if (const std::int64_t at = std::llround(number(depth["at"]) * 1e9);
                processes_.contains(depth.rank()) && selection_.overlaps(at, at))
                for (const std::string queue : {"posted", "unexpected"})
                    set_counter(depth.rank(), queue + " (derived)", at, depth[queue]);
    }

    void flush() { packets_.flush(); }

private:
    struct Thread {
        Track calls = 0; ///< Zero if it is not selected.
        Track regions = 0;
        std::size_t open_regions = 0;
    };

    Thread& thread(std::int32_t stream) { return threads_[static_cast<std::size_t>(stream)]; }

    bool shows(const trace::Step& step) {
        return thread(step.stream).calls != 0 && selection_.overlaps(step.began, step.ended);
    }

    void begin_slice(const Event& event) {
        const trace::Place& place = trace_.places()[event.place];
        const bool is_call = event.type <= Type::unfinished;
        const std::string name = is_call ? std::string(place.function)
                                         : "mpitap " + std::string(wording::type_of(event));
        packets_.add_event(thread(event.stream).calls, Phase::begin, event.began, name,
                           [&](Fields fields) {
                               if (is_call)
                                   fields.annotate("site", place.site);
                               if (event.type == Type::polls || event.type == Type::loss)
                                   fields.annotate(wording::type_of(event), event.count);
                               if (event.type == Type::unfinished)
                                   fields.annotate("returned", "no");
                           });
        slice_ = event;
    }

    void add_detail(const Event& event) {
        constexpr std::size_t longest = 400;
        if (details_.size() < longest)
            details_.append(details_.empty() ? "" : "; ")
                .append(wording::detail(event, trace_.communicator_name(event.communicator)));
        else if (!details_.ends_with("..."))
            details_ += "; ...";
    }

    /// Perfetto sorts the packets, so an end may be written before what happens inside its slice.
    void end_slice() {
        if (const auto slice = std::exchange(slice_, std::nullopt))
            packets_.add_event(thread(slice->stream).calls, Phase::end, slice->ended, {},
                               [&](Fields fields) {
                                   if (!details_.empty())
                                       fields.annotate("did", details_);
                               });
        details_.clear();
    }

    void add_note(const Event& event, const trace::Note& note) {
        const trace::Stream& stream = trace_.streams()[static_cast<std::size_t>(event.stream)];
        Thread& own = thread(event.stream);
        if (note.shape == NoteShape::begin) {
            if (own.regions == 0)
                own.regions = packets_.add_child(processes_.at(stream.rank),
                                                 fmt::format("thread {} regions", stream.thread));
            ++own.open_regions;
            packets_.add_event(own.regions, Phase::begin, event.began, note.name);
        } else if (note.shape == NoteShape::end) {
            if (own.open_regions == 0) // It began before the window.
                return;
            --own.open_regions;
            packets_.add_event(own.regions, Phase::end, event.began);
        } else if (note.shape == NoteShape::level && !note.fields.empty()) {
            set_counter(stream.rank, std::string(note.name), event.began,
                        note.fields.front().second);
        } else {
            packets_.add_event(
                own.calls, Phase::instant, event.began, note.name,
                [&](Fields fields) { fields.annotate("text", wording::content(note)); });
        }
    }

    void set_counter(std::int64_t rank, const std::string& name, std::int64_t at,
                     const Value& value) {
        Track& track = counters_[{rank, name}];
        if (track == 0)
            track = packets_.add_child(processes_.at(rank), name, true);
        packets_.add_event(track, Phase::counter, at, {},
                           [&](Fields fields) { fields.set_counter(number(value)); });
    }

    Packets packets_;
    trace::Trace& trace_;
    const trace::Selection& selection_;
    std::vector<Thread> threads_;
    std::map<std::int64_t, Track> processes_;
    std::map<std::pair<std::int64_t, std::string>, Track> counters_;
    std::optional<Event> slice_;
    std::string details_;
    std::uint64_t flows_ = 0;
};

class Perfetto final : public Format {
public:
    void write_trace(Destination& destination, Run& run,
                     const trace::Selection& selection) override {
        Exporter exporter(destination.binary_stream(), *run.trace(), selection);
        exporter.write_events();
        run.trace()->match(exporter);
        exporter.write_depths(run);
        exporter.flush();
    }
};

} // namespace
} // namespace mpitap::perfetto

MPITAP_COMPONENT(format, perfetto){.version = MPITAP_VERSION,
                                   .description = "The event log, for Perfetto's timeline viewer",
                                   .create = mpitap::create<mpitap::perfetto::Perfetto>};
