// Each message with its receive, and those that had none.
#include "depth.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::matching {
namespace {

using trace::Doubt;
using trace::Pair;

constexpr Column sender{"sender", Cell::int64, Rule::key, "", "The rank that sent it"};
constexpr Column receiver{"receiver", Cell::int64, Rule::key, "", "The rank that it was sent to"};
constexpr Column tag{"tag", Cell::int64, Rule::key, "", "Its tag"};
constexpr Column bytes{"bytes", Cell::int64, Rule::sum, "bytes", "Its size"};
constexpr Column sent_at{"sent_at", Cell::instant, Rule::key, "seconds", "When the send began"};
constexpr Column certain{"certain", Cell::boolean, Rule::min, "", "False if this may be wrong"};
constexpr Column doubt{"doubt", Cell::text, Rule::max, "", "Why it may be"};
constexpr Column communicator{"communicator", Cell::text, Rule::max, "",
                              "Its name, or where it was made"};
constexpr Column send_site{"send_site", Cell::text, Rule::max, "", "Where it was sent"};

constexpr std::array message_columns{
    sender,
    receiver,
    tag,
    bytes,
    sent_at,
    Column{"received_at", Cell::instant, Rule::max, "seconds",
           "When the call that completed the receive returned"},
    certain,
    doubt,
    communicator,
    send_site,
    Column{"receive_site", Cell::text, Rule::max, "", "Where its receive was posted"}};
constexpr Table messages_table{.name = "matching.messages",
                               .help = "Each point-to-point message, with its receive",
                               .columns = message_columns};

constexpr std::array unreceived_columns{sender,  receiver, tag,          bytes,    sent_at,
                                        certain, doubt,    communicator, send_site};
constexpr Table unreceived_table{.name = "matching.unreceived",
                                 .help = "Sends for which no receive was posted",
                                 .columns = unreceived_columns};

constexpr std::array depth_columns{
    Column{"rank", Cell::int64, Rule::key, "", "The receiver"},
    Column{"at", Cell::instant, Rule::key, "seconds", "From when on"},
    Column{"posted", Cell::int64, Rule::max, "", "Receives whose message was not yet sent"},
    Column{"unexpected", Cell::int64, Rule::max, "", "Messages whose receive was not yet posted"}};
constexpr Table depth_table{.name = "matching.depth",
                            .help = "The queues over time, derived from the pairs",
                            .columns = depth_columns};

constexpr std::array tables{&messages_table, &unreceived_table, &depth_table};

Value seconds(std::int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e9;
}

/// Fills in matching.messages, or matching.unreceived.
class Lister final : public trace::Listener {
public:
    Lister(trace::Trace& trace, Sheet& sheet)
        : trace_(trace), sheet_(sheet), matched_(sheet.name == messages_table.name) {}

    void on_pair(const Pair& pair) override {
        if (!pair.sent || bool(pair.posted) != matched_)
            return;
        Sheet::Row row;
        row.reserve(sheet_.fields.size());
        row.assign({std::int64_t{pair.sender}, std::int64_t{pair.receiver}, std::int64_t{pair.tag},
                    pair.bytes, seconds(pair.sent.began)});
        if (matched_)
            row.push_back(pair.received ? seconds(pair.received.ended) : Value());
        row.insert(row.end(), {pair.doubt == Doubt::none,
                               pair.doubt != Doubt::none ? Value(word_of(pair.doubt)) : Value(),
                               trace_.communicator_name(pair.communicator),
                               trace_.places()[pair.sent.place].site});
        if (matched_)
            row.emplace_back(trace_.places()[pair.posted.place].site);
        sheet_.add(std::move(row));
    }

private:
    trace::Trace& trace_;
    Sheet& sheet_;
    bool matched_;
};

bool is_cancelled_send(const trace::Event& event) {
    return event.type == trace::Event::Type::end && event.peer == no_peer && event.tag == unknown32;
}

struct Tally final : trace::Listener {
    void on_event(const trace::Event& event, const trace::Step& /*call*/) override {
        ++events;
        sends += event.type == trace::Event::Type::send ? 1 : 0;
        sends -= is_cancelled_send(event) && sends > 0 ? 1 : 0;
        receives += event.type == trace::Event::Type::receive ||
                            (event.type == trace::Event::Type::end && event.peer >= 0)
                        ? 1
                        : 0;
    }

    void on_pair(const Pair& pair) override {
        if (pair.sent && pair.posted) {
            ++matched;
            ++doubted[static_cast<std::size_t>(pair.doubt)];
            early +=
                pair.received && pair.doubt == Doubt::none && pair.received.ended < pair.sent.began;
        } else if (pair.sent && pair.doubt != Doubt::loss) {
            if (unreceived++ == 0 || pair.sent.began < first_unreceived.sent.began)
                first_unreceived = pair;
        }
        paired_receives += pair.sent && pair.received ? 1 : 0;
    }

    std::size_t events = 0, sends = 0, matched = 0, unreceived = 0, receives = 0,
                paired_receives = 0, early = 0;
    std::array<std::size_t, 4> doubted{};
    Pair first_unreceived;
};

std::string describe_log(Run& run) {
    double events = 0, size = 0, flushing = 0;
    for (const Record& rank : run.records("eventlog.totals")) {
        events += number(rank["events"]);
        size += number(rank["bytes"]);
    }
    for (const Record& thread : run.records("eventlog.threads"))
        flushing += number(thread["flush_seconds"]);
    return fmt::format("{} in {}{}.", wording::count(static_cast<std::size_t>(events), "event"),
                       wording::bytes(size),
                       flushing > 0 ? "; flushing them took " + wording::seconds(flushing) : "");
}

/// Nothing if all ranks read one clock.
void describe_clocks(Run& run, std::vector<std::string>& sentences) {
    double worst = 0;
    std::set<std::int64_t> unchecked;
    for (const Record& clock : run.records("eventlog.clocks"))
        if (known(clock["uncertainty"]))
            worst = std::max(worst, number(clock["uncertainty"]));
        else
            unchecked.insert(clock.rank());
    if (worst > 0)
        sentences.push_back(
            fmt::format("The hosts' clocks agree to about {}.", wording::seconds(worst)));
    if (!unchecked.empty())
        sentences.push_back(fmt::format(
            "Too little went both ways to check the clock of {}; the clocksync module would.",
            wording::ranks(unchecked)));
}

void describe_messages(const trace::Trace& trace, const Tally& tally,
                       std::vector<std::string>& sentences) {
    if (tally.sends > 0)
        sentences.push_back(fmt::format("Matched {} of {}.", tally.matched,
                                        wording::count(tally.sends, "message")));
    for (const Doubt reason : {Doubt::overtaking, Doubt::threads, Doubt::loss})
        if (const std::size_t count = tally.doubted[static_cast<std::size_t>(reason)])
            sentences.push_back(fmt::format("{} may be wrong: {}.", wording::count(count, "pair"),
                                            word_of(reason)));
    if (const Pair& first = tally.first_unreceived; tally.unreceived > 0)
        sentences.push_back(fmt::format(
            "Never received: {}, the first from rank {} at {} to rank {} with tag {}.",
            wording::count(tally.unreceived, "message"), first.sender,
            wording::brief_site(trace.places()[first.sent.place].site), first.receiver, first.tag));
    for (const auto& [count, noun] :
         {std::pair(tally.sends - tally.matched - tally.unreceived, "send"),
          std::pair(tally.receives - std::min(tally.receives, tally.paired_receives), "receive")})
        if (count > 0)
            sentences.push_back(
                fmt::format("The other side of {} is not in the log, nor is any waiting for it.",
                            wording::count(count, noun)));
    if (tally.early > 0)
        sentences.push_back(fmt::format("By the fitted clocks, {} still arrived before being sent.",
                                        wording::count(tally.early, "message")));
    std::set<std::int64_t> filtered;
    for (const trace::Stream& stream : trace.streams())
        if (stream.filtered)
            filtered.insert(stream.rank);
    if (!filtered.empty())
        sentences.push_back(fmt::format("The messages of {} cannot be matched, as "
                                        "module_eventlog_functions left out some of their calls.",
                                        wording::ranks(filtered)));
}

class Matching final : public Analysis {
public:
    bool applies_to(Run& run) override {
        if (run.trace() != nullptr)
            run.trace()->accompany(tally_);
        return run.trace() != nullptr;
    }

    void derive(Run& run, Sheet& sheet) override {
        trace::Trace& trace = *run.trace();
        if (sheet.name == depth_table.name) {
            Depths depths(trace.duration());
            trace.match(depths);
            depths.fill(sheet);
        } else {
            Lister lister(trace, sheet);
            trace.match(lister);
        }
    }

    std::vector<Section> summarize(Run& shown) override {
        Run& run = shown.whole();
        if (trace::Listener nobody; tally_.events == 0)
            run.trace()->match(nobody);
        Section section{"Event log", {describe_log(run)}};
        describe_clocks(run, section.sentences);
        describe_messages(*run.trace(), tally_, section.sentences);
        return {section};
    }

private:
    Tally tally_; ///< Of the first pass over the log, whichever analysis makes it.
};

} // namespace
} // namespace mpitap::matching

MPITAP_COMPONENT(analysis,
                 matching){.version = MPITAP_VERSION,
                           .description = "Each send with its receive, from the event log",
                           .priority = 15,
                           .tables = mpitap::matching::tables,
                           .create = mpitap::create<mpitap::matching::Matching>};
