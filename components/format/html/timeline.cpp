#include "largest.hpp"
#include "slices.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::html {
namespace {

using trace::Event;
using Type = Event::Type;

/// What a lane shows besides calls. These come first among the page's places.
struct Interruption {
    std::string_view name, kind;
};
enum : std::int64_t { flushing, lost, paused, first_place };
constexpr std::array<Interruption, first_place> interruptions{
    {{"mpitap wrote out its log", "flush"},
     {"Events were lost", "unknown"},
     {"Recording was paused", "unknown"}}};

std::int64_t place_of(const Event& event) {
    switch (event.type) {
    case Type::flush:
        return flushing;
    case Type::loss:
        return lost;
    case Type::pause:
        return paused;
    default:
        return first_place + event.place;
    }
}

struct Span {
    std::int64_t lane, place, began, ended;
    std::int64_t inside;    ///< Less than its length for a run of polls.
    std::int64_t polls = 0; ///< How many, for such a run.
    bool unfinished = false;
};

/// One thread.
struct Lane {
    const trace::Stream* stream;
    std::optional<std::int64_t> began{};
    std::int64_t ended = 0;
};

class Timeline final : public trace::Listener {
public:
    Timeline(Run& run, const trace::Selection& selection, std::size_t most_calls)
        : run_(run), trace_(*run.trace()), selection_(selection), spans_(most_calls),
          most_messages_(most_calls / 2) {
        selection_.to = std::min(selection.to, std::max<std::int64_t>(trace_.duration(), 1));
        std::set<std::int64_t> reported;
        for (const Record& rank : run.records("run.ranks"))
            reported.insert(rank.rank());
        for (const trace::Stream& stream : trace_.streams()) {
            const bool selected =
                selection.ranks.has(stream.rank) && reported.contains(stream.rank);
            lane_of_.push_back(selected ? std::ssize(lanes_) : -1);
            if (selected)
                lanes_.push_back({&stream});
        }
        if (lanes_.empty() && selection.ranks != RankSet{})
            throw std::invalid_argument("format_html_ranks names no rank that has an event log");
        if (selection_.from >= selection_.to)
            throw std::invalid_argument(
                fmt::format("format_html_from is not before the timeline's end, which is at {}",
                            wording::seconds(static_cast<double>(selection_.to) / 1e9)));
    }

    void add_to(Page& page) {
        if (lanes_.empty())
            return;
        slices_.emplace(std::ssize(lanes_), selection_.from, selection_.to);
        grids_.resize(first_place + trace_.places().size());
        // From the very start and to the end, since a lane may reach beyond the selection.
        const auto cursor = trace_.events({.ranks = selection_.ranks});
        while (const Event* event = cursor->next())
            if (!event->is_detail() && event->type != Type::note && lane_of(event->stream) >= 0)
                see(*event);
        end_lanes();

        page.views.insert(page.views.end(), {lanes(), places(), calls()});
        if (!spans_.is_whole())
            return page.views.push_back(slices_->finish());
        trace_.match(*this);
        page.views.push_back(std::move(messages_));
    }

    void on_pair(const trace::Pair& pair) override {
        if (!pair.sent || !pair.received || !messages_.notes.empty() ||
            !selection_.overlaps(pair.sent.began, pair.received.ended))
            return;
        const std::int64_t sender = lane_of(pair.sent.stream),
                           receiver = lane_of(pair.received.stream);
        if (sender >= 0 && receiver >= 0)
            messages_.sheet.rows.push_back({sender, pair.sent.began, receiver, pair.received.ended,
                                            pair.bytes, pair.doubt == trace::Doubt::none});
        if (messages_.sheet.rows.size() > most_messages_) {
            messages_.sheet.rows.clear();
            messages_.notes.push_back(
                fmt::format("Messages are not drawn, as there are more than {}.", most_messages_));
        }
    }

private:
    std::int64_t lane_of(std::int32_t stream) const {
        return lane_of_[static_cast<std::size_t>(stream)];
    }

    void see(const Event& event) {
        const std::int64_t number = lane_of(event.stream);
        const bool polls = event.type == Type::polls;
        add({number, place_of(event), event.began, event.ended,
             polls ? event.inside : event.ended - event.began, polls ? event.count : 0,
             event.type == Type::unfinished});
        Lane& lane = lanes_[static_cast<std::size_t>(number)];
        lane.began = lane.began.value_or(event.began);
        lane.ended = std::max(lane.ended, event.ended);
    }

    /// A rank that was killed outside MPI lived on after its last event.
    void end_lanes() {
        std::map<std::int64_t, std::int64_t> last_seen;
        for (const Record& rank : run_.records("run.ranks"))
            if (text(rank["state"]) != "finished")
                last_seen[rank.rank()] = std::llround(number(rank["last_seen_at"]) * 1e9);
        for (Lane& lane : lanes_)
            lane.ended = std::max(lane.ended, last_seen[lane.stream->rank]);
    }

    std::string_view kind_of(std::size_t place) const {
        return place < first_place ? interruptions.at(place).kind
                                   : word_of(trace_.places()[place - first_place].kind);
    }

    void add(const Span& span) {
        if (!selection_.overlaps(span.began, span.ended))
            return;
        const auto place = static_cast<std::size_t>(span.place);
        if (grids_[place] == nullptr)
            grids_[place] = &slices_->of_kind(kind_of(place));
        slices_->add(*grids_[place], span.lane, span.began, span.ended, span.inside);
        spans_.offer(span.unfinished ? HUGE_VAL : static_cast<double>(span.ended - span.began),
                     span);
    }

    Exhibit lanes() const {
        Exhibit view{
            .sheet = {.name = "lanes", .fields = named({"rank", "thread", "began", "ended"})},
            .facts = {{"from", selection_.from}, {"to", selection_.to}}};
        std::set<std::int64_t> filtered;
        for (const Lane& lane : lanes_) {
            view.sheet.rows.push_back({std::int64_t{lane.stream->rank},
                                       std::int64_t{lane.stream->thread},
                                       lane.began.value_or(lane.ended), lane.ended});
            if (lane.stream->filtered)
                filtered.insert(lane.stream->rank);
        }
        if (!filtered.empty())
            view.notes.push_back(fmt::format("module_eventlog_functions left out calls of {}.",
                                             wording::ranks(filtered)));
        return view;
    }

    Exhibit places() const {
        Exhibit view{{.name = "places", .fields = named({"function", "site", "kind"})}};
        for (const auto& [name, kind] : interruptions)
            view.sheet.rows.push_back({name, Value(), kind});
        for (const trace::Place& place : trace_.places())
            view.sheet.rows.push_back(
                {place.function, run_.keep(wording::brief_site(place.site)), word_of(place.kind)});
        return view;
    }

    /// The last columns are left off the rows that do not need them.
    Exhibit calls() {
        Exhibit view{.sheet = {.name = "calls",
                               .fields = named({"lane", "place", "began", "length", "unfinished",
                                                "polls", "inside"})},
                     .facts = {{"all", spans_.offered()}}};
        for (const Span& span : spans_.take()) {
            auto& row = view.sheet.rows.emplace_back(
                Sheet::Row{span.lane, span.place, span.began, span.ended - span.began});
            if (span.unfinished || span.polls > 0)
                row.insert(row.end(), {span.unfinished, span.polls, span.inside});
        }
        return view;
    }

    Run& run_;
    trace::Trace& trace_;
    trace::Selection selection_;
    std::vector<Lane> lanes_;
    std::vector<std::int64_t> lane_of_; ///< By stream; negative if it is not selected.
    Largest<Span> spans_;
    std::optional<Slices> slices_;
    std::vector<std::vector<double>*> grids_; ///< By place.
    std::size_t most_messages_;
    Exhibit messages_{
        {.name = "messages",
         .fields = named({"sender", "sent", "receiver", "received", "bytes", "certain"})}};
};

} // namespace

void add_timeline(Page& page, Run& run, const trace::Selection& selection, std::size_t most_calls) {
    if (run.trace() != nullptr)
        Timeline(run, selection, most_calls).add_to(page);
}

} // namespace mpitap::html
