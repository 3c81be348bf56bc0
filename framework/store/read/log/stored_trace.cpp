#include "framework/store/read/log/stored_trace.hpp"

#include "framework/store/read/combine.hpp"
#include "framework/store/read/log/meetings.hpp"
#include "framework/store/read/printed.hpp"
#include "framework/store/read/progress.hpp"

namespace mpitap::store {
namespace {

using trace::Event;
using trace::Step;
using Type = Event::Type;

/// Tells when each thread began to wait, which for a call that ends a run of polls is earlier.
class Waiting {
public:
    const Step& see(const Event& event, const trace::Place& place) {
        if (event.is_detail())
            return call_;
        if (event.type == Type::flush)
            return flush_ = step_of(event);
        call_ = step_of(event);
        if (event.type == Type::polls || (place.kind == Kind::local && polls_ > 0)) {
            first_ = polls_ == 0 ? event.began : first_;
            last_ = std::max(last_, event.ended);
            polls_ += event.count;
            inside_ += event.type == Type::polls ? event.inside : event.ended - event.began;
        } else if (polls_ > 0) {
            if (place.polls || place.kind == Kind::completion)
                take_in_polls(place.polls);
            polls_ = inside_ = 0;
        }
        return call_;
    }

private:
    static Step step_of(const Event& event) {
        return {event.stream, event.place, event.began, event.ended, event.began, event.ended};
    }

    /// A thread that does real work between its polls waits only while it is in them.
    void take_in_polls(bool is_poll) {
        constexpr std::int64_t idle_gap = 2000; // An empty loop may take this, in Python.
        constexpr std::int64_t work = 100'000;
        const std::int64_t between = last_ - first_ - inside_;
        const bool spinning = between / polls_ < idle_gap || between < inside_;
        if (spinning && is_poll) {
            call_.waiting_since = first_;
            call_.waiting_until = call_.began - last_ < work ? call_.ended : last_;
        } else {
            call_.waiting_since -= spinning ? last_ - first_ : inside_;
        }
    }

    Step call_, flush_;
    // Of the run of polls, with any local calls among them.
    std::int64_t polls_ = 0, inside_ = 0, first_ = 0, last_ = 0;
};

/// Of one pass over the events, which ends at `end`.
class PassProgress {
public:
    PassProgress(std::string_view task, std::int64_t end) : progress_(task), end_(end) {}

    void see(const Event& event) {
        if (++seen_ == 0) [[unlikely]]
            progress_.show(static_cast<double>(event.began) / static_cast<double>(end_));
    }

private:
    Progress progress_;
    std::int64_t end_;
    std::uint16_t seen_ = 0;
};

class StoredCursor final : public trace::Cursor {
public:
    StoredCursor(StoredTrace& trace, trace::Selection selection)
        : trace_(trace), selection_(std::move(selection)),
          progress_("reading events", std::min(selection_.to, trace.duration())) {}

    const Event* next() override {
        while ((event_ = timeline.next()) != nullptr) {
            progress_.see(*event_);
            if (event_->ended >= selection_.from)
                break;
        }
        return event_ != nullptr && event_->began <= selection_.to ? event_ : nullptr;
    }

    trace::Note describe() override {
        return trace_.describe(event_->stream, *event_, timeline.row());
    }

    Timeline timeline;

private:
    const StoredTrace& trace_;
    trace::Selection selection_;
    PassProgress progress_;
    const Event* event_ = nullptr;
};

/// Several listeners as one.
class Audience final : public trace::Listener {
public:
    explicit Audience(std::vector<Listener*> members) : members_(std::move(members)) {}

    void on_event(const Event& event, const Step& call) override {
        for (Listener* member : members_)
            member->on_event(event, call);
    }
    void on_pair(const trace::Pair& pair) override {
        for (Listener* member : members_)
            member->on_pair(pair);
    }
    void on_probe(const Step& probe, const Step& send) override {
        for (Listener* member : members_)
            member->on_probe(probe, send);
    }
    void on_meeting(const trace::Meeting& meeting) override {
        for (Listener* member : members_)
            member->on_meeting(meeting);
    }

private:
    std::vector<Listener*> members_;
};

} // namespace

StoredTrace::StoredTrace(std::span<const Rank> ranks,
                         std::function<Decoder(const Rank&)> decoder_of)
    : decoder_of_(std::move(decoder_of)) {
    epoch_ = std::numeric_limits<std::int64_t>::max();
    for (const Rank& rank : ranks)
        epoch_ = std::min(epoch_, rank.header().first.realtime_ns);
    for (const Rank& rank : ranks)
        if (rank.header().rank < most_ranks)
            add_logs(rank);
}

void StoredTrace::add_logs(const Rank& rank) {
    const Decoder decoder = decoder_of_(rank);
    std::map<std::int32_t, std::vector<const log::Block*>> blocks;
    for (const log::Block* block : rank.file().rows_of<log::Block>("eventlog.blocks"))
        blocks[block->thread].push_back(block);

    std::map<std::int32_t, std::size_t> streams;
    for (const auto* row : rank.file().rows_of<log::ThreadRow>("eventlog.threads")) {
        streams[row->thread] = logs_.size();
        const StoredBlocks& kept =
            logs_
                .emplace_back(
                    ThreadLog{&rank,
                              {side_file_of(rank.path(), log::side_file_name(row->thread)),
                               std::move(blocks[row->thread])},
                              clock_for(rank, text(decoder.text(row->clock_domain)))})
                .blocks;
        streams_.push_back({rank.header().rank, row->thread, text(decoder.text(rank.header().host)),
                            kept.kept_events(),
                            std::max<std::int64_t>(kept.all_events() - kept.kept_events() -
                                                       std::max<std::int64_t>(row->drained, 0),
                                                   0),
                            row->filtered});
    }

    for (const auto* row : rank.file().rows_of<log::SiteRow>("eventlog.sites")) {
        const auto stream = streams.find(row->thread);
        if (stream == streams.end())
            continue;
        const trace::Place place{text(decoder.function(row->site)), text(decoder.site(row->site)),
                                 std::min(row->kind, Kind::local), row->polls};
        const auto [number, is_new] =
            place_numbers_.try_emplace({place.function, place.site}, places_.size());
        if (is_new)
            places_.push_back(place);
        ThreadLog& own = logs_[stream->second];
        own.places[static_cast<std::uint32_t>(row->number)] = number->second;
        if (const auto entered = rank.file().entered(row->site))
            own.unfinished.push_back({.type = Type::unfinished,
                                      .stream = static_cast<std::int32_t>(stream->second),
                                      .place = number->second,
                                      .began = *entered,
                                      .ended = rank.file().last_seen()});
    }
}

LogDecoder::Setup StoredTrace::setup_for(std::int32_t stream) {
    const ThreadLog& own = log(stream);
    return {.stream = stream,
            .start = own.rank->header().first.ticks,
            .find_site = [this, &own](std::uint32_t number) -> LogDecoder::Site {
                const auto found = own.places.find(number);
                if (found == own.places.end())
                    return {};
                return {found->second, places_[found->second].polls, true};
            }};
}

void StoredTrace::add_lane(Timeline& timeline, std::int32_t stream, Lane lane) {
    const ThreadLog& own = log(stream);
    LogDecoder::Setup setup = setup_for(stream);
    setup.calls = lane != Lane::notes;
    setup.notes = lane == Lane::notes;
    setup.flushes = lane != Lane::calls;
    if (setup.calls)
        setup.name_communicator = [this, stream](std::int64_t identity, Label label) {
            if (const auto [known, is_new] = labels_.try_emplace(identity); is_new)
                known->second = {stream, label};
        };
    std::vector<Event> unfinished = setup.calls ? own.unfinished : std::vector<Event>();
    std::ranges::sort(unfinished, [](const Event& a, const Event& b) { return a.began < b.began; });
    timeline.add({own.blocks, setup, time_of(stream), own.rank->file().last_seen(), unfinished});
}

std::unique_ptr<trace::Cursor> StoredTrace::events(const trace::Selection& selection) {
    fit_clocks();
    auto cursor = std::make_unique<StoredCursor>(*this, selection);
    for (std::int32_t stream = 0; const trace::Stream& each : streams_) {
        if (selection.ranks.has(each.rank)) {
            add_lane(cursor->timeline, stream, Lane::calls);
            add_lane(cursor->timeline, stream, Lane::notes);
        }
        ++stream;
    }
    return cursor;
}

void StoredTrace::match(trace::Listener& listener) {
    fit_clocks();
    if (companions_.empty())
        return replay(listener);
    companions_.push_back(&listener);
    Audience audience(std::exchange(companions_, {}));
    replay(audience);
}

void StoredTrace::replay(trace::Listener& listener) {
    Timeline timeline;
    Pairing::Overtaking overtaking;
    for (std::int32_t stream = 0; stream < std::ssize(logs_); ++stream) {
        add_lane(timeline, stream, Lane::calls_and_flushes);
        for (const auto* row :
             log(stream).rank->file().rows_of<log::OvertakingRow>("eventlog.overtaking")) {
            const std::int64_t from = time_of(stream)(row->from.ticks);
            auto& earliest = overtaking.try_emplace(row->identity, from).first.value();
            earliest = std::min(earliest, from);
        }
    }
    Pairing pairing(streams_, places_, std::move(overtaking), listener);
    Meetings meetings(streams_, listener);
    std::vector<Waiting> threads(streams_.size());
    PassProgress progress("matching messages", last_seen());
    while (const Event* event = timeline.next()) {
        progress.see(*event);
        const Step& call =
            threads[static_cast<std::size_t>(event->stream)].see(*event, places_[event->place]);
        listener.on_event(*event, call);
        pairing.see(*event, call);
        if (event->is_detail())
            meetings.see(*event, call);
    }
    pairing.finish();
}

std::string_view StoredTrace::communicator_name(std::int64_t identity) {
    const auto found = labels_.find(identity);
    if (found == labels_.end())
        return {};
    auto& [stream, label, name] = found->second;
    return name.empty() ? name = name_of(stream, label) : name;
}

std::string_view StoredTrace::name_of(std::int32_t stream, Label label) const {
    return text(decoder_of_(*log(stream).rank).label(label));
}

trace::Note StoredTrace::describe(std::int32_t stream, const Event& note,
                                  std::string_view row) const {
    const Rank& rank = *log(stream).rank;
    const RankFile::NoteKind* kind = rank.file().note_kind(static_cast<std::uint32_t>(note.count));
    if (kind == nullptr)
        return {};
    std::string whole(row);
    whole.resize(kind->schema.row_size);
    trace::Note described{kind->schema.name, kind->shape};
    const Decoder decoder = decoder_of_(rank);
    for (const Column& column : kind->schema.columns)
        if (column.cell == Cell::printed) // Not kept by the run, as there is no end of them.
            described.message = print(column.words, row);
        else
            described.fields.emplace_back(field_of(column),
                                          decoder.cell(column, whole.data(), kind->schema));
    return described;
}

std::vector<Sheet> StoredTrace::sheets() {
    using enum Field::Type;
    const Field rank = sheets_of("", "", {}).front().fields.front();
    return {
        {"eventlog.totals",
         "What each rank's logs hold",
         {rank,
          {"events", integer, Rule::sum, "",
           "Calls, runs of polls, ends of requests and notes that were kept"},
          {"lost", integer, Rule::sum, "", "Those that were dropped or overwritten"},
          {"bytes", integer, Rule::sum, "bytes", "What the kept ones take"}}},
        {"eventlog.clocks",
         "How each rank's clock was brought into line with the first rank's",
         {rank,
          {"host", text, Rule::max, "", "The host's name"},
          {"offset", real, Rule::max, "seconds", "How far its wall clock was ahead, at the start"},
          {"drift", real, Rule::max, "",
           "By how many microseconds a second that grew, over the run"},
          {"uncertainty", real, Rule::max, "seconds", "How far off its times may typically be"},
          {"basis", text, Rule::max, "", "reference, messages, clocksync, file or wall_clock"}}}};
}

void StoredTrace::fill_totals(Sheet& sheet) const {
    for (std::size_t i = 0; i < streams_.size(); ++i)
        sheet.rows.push_back({std::int64_t{streams_[i].rank}, streams_[i].events, streams_[i].lost,
                              logs_[i].blocks.bytes()});
    combine(sheet);
}

} // namespace mpitap::store
