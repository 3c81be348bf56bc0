// Who made whom wait, and the critical path.
#include "one_sided.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace mpitap::waits {
namespace {

using trace::Event;
using trace::Step;

constexpr std::array cause_columns{
    Column{"rank", Cell::int64, Rule::key, "", "The rank that waited"},
    Column{"function", Cell::text, Rule::key, "", "The MPI function that it waited in"},
    Column{"site", Cell::text, Rule::key, "", "Where that was called"},
    Column{"kind", Cell::text, Rule::key, "", "late_sender, late_receiver, collective or rma"},
    Column{"cause_rank", Cell::int64, Rule::key, "",
           "The rank that was late, and not for waiting itself"},
    Column{"cause_site", Cell::text, Rule::key, "", "The call that it was late for"},
    Column{"seconds", Cell::duration, Rule::sum, "seconds", "The waiting that this caused"},
    Column{"direct_seconds", Cell::duration, Rule::sum, "seconds",
           "The part with no rank in between"},
    Column{"cause_function", Cell::text, Rule::max, "", "The MPI function at cause_site"},
    Column{"cause_kind", Cell::text, Rule::max, "",
           "The kind of the first wait in the chain, or flush"},
};
constexpr Table causes_table{
    .name = "waits.causes", .help = "Waiting, by its first cause", .columns = cause_columns};

constexpr std::array path_columns{
    Column{"rank", Cell::int64, Rule::key, "", "The rank that the path runs on"},
    Column{"from_site", Cell::text, Rule::key, "",
           "The call in which it started, or last stopped waiting"},
    Column{"to_site", Cell::text, Rule::key, "", "The call that the next rank was waiting for"},
    Column{"seconds", Cell::duration, Rule::sum, "seconds", "The path's time between the two"},
};
constexpr Table path_table{.name = "waits.critical_path",
                           .help = "The work that the end of the run had to wait for",
                           .columns = path_columns};

constexpr std::size_t most_rows = 5;

constexpr std::array tables{&causes_table, &path_table};

constexpr std::array parameters{
    Parameter{.name = "shortest",
              .type = Parameter::Type::duration,
              .default_value = "1us",
              .minimum = "1ns",
              .level = 4,
              .help = "Shorter waits are not counted. Raise it above the uncertainty of the hosts' "
                      "clocks."},
    Parameter{.name = "flushes",
              .type = Parameter::Type::boolean,
              .default_value = "false",
              .level = 3,
              .help = "Whether waits.causes includes waiting for a rank that was flushing its "
                      "event log. Set it to see what tracing cost."},
};

class Finder final : public trace::Listener {
public:
    Finder(trace::Trace& trace, std::int64_t shortest)
        : blame(trace.streams().size(), shortest), places_(trace.places()),
          progress_(blame, trace.streams()), one_sided_(blame, progress_),
          away_since_(trace.streams().size(), unknown) {}

    void on_event(const Event& event, const Step& call) override {
        using Type = Event::Type;
        if (event.type <= Type::unfinished)
            see_call(call);
        else if (event.type == Type::access || event.type == Type::synchronize)
            one_sided_.see(event, call);
        else if (event.type == Type::flush)
            blame.add_flush(call);
    }

    void on_pair(const trace::Pair& pair) override {
        blame.offer(Why::late_sender, pair.received, pair.sent);
        if (pair.sent && !pair.completed)
            progress_.add(Why::late_sender, pair.received, pair.sender);
        // A large message may also need the receiver to come back to MPI after posting.
        const bool came_back_later = blame.kept_waiting(pair.completed, pair.received) &&
                                     pair.received.began - pair.posted.began >
                                         (pair.received.began - pair.completed.waiting_since) / 20;
        blame.offer(Why::late_receiver, pair.completed,
                    came_back_later ? pair.received : pair.posted);
    }

    void on_probe(const Step& probe, const Step& send) override {
        blame.offer(Why::late_sender, probe, send);
    }

    /// Whatever the operation, a member cannot have waited for one that came after it had left.
    void on_meeting(const trace::Meeting& meeting) override {
        const auto& members = meeting.members;
        const bool on_window =
            places_[members.front().entered.place].function.starts_with("MPI_Win_");
        for (const auto& member : members) {
            const auto after =
                std::partition_point(members.begin() + 1, members.end(), [&](const auto& other) {
                    return other.entered.began <= member.left.ended;
                });
            blame.offer(on_window ? Why::rma : Why::collective, member.left, after[-1].entered);
        }
    }

    Blame blame;
    Step last; ///< Of all calls, the one that began last, short of any after MPI has ended.

private:
    void see_call(const Step& call) {
        std::int64_t& away_since = away_since_[static_cast<std::size_t>(call.stream)];
        if (away_since == unknown) [[unlikely]]
            blame.path.start(call, call.began);
        if (const trace::Place& place = places_[call.place]; place.kind == Kind::setup)
            [[unlikely]] {
            if (place.function.starts_with("MPI_Init"))
                blame.path.start(call, call.ended);
            if (place.function == "MPI_Finalize") {
                last = call;
                finalizing_ = true;
            }
        }
        progress_.see(call, std::exchange(away_since, call.ended));
        if (!finalizing_) {
            last.stream = call.stream;
            last.place = call.place;
            last.began = call.began;
        }
    }

    std::span<const trace::Place> places_;
    Progress progress_;
    OneSided one_sided_;
    std::vector<std::int64_t> away_since_;
    bool finalizing_ = false;
};

Value seconds(std::int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e9;
}

void merge_and_rank(Run& run, Sheet& sheet) {
    std::vector<std::string> keys;
    for (const Field& field : sheet.fields)
        if (field.rule == Rule::key)
            keys.push_back(field.name);
    sheet.rows = run.group(sheet, keys).rows;
    wording::keep_largest(sheet, "seconds", sheet.rows.size());
}

std::string brief(const Value& site) {
    return wording::brief_site(text(site));
}

std::string sentence_for(const Record& wait) {
    const std::string_view kind = text(wait["cause_kind"]);
    const std::string site = brief(wait["cause_site"]);
    return fmt::format("rank {} waited {} at {} for rank {}, which {}", wait.rank(),
                       wording::seconds(number(wait["seconds"])), brief(wait["site"]),
                       integer(wait["cause_rank"]),
                       kind == "late_sender"     ? "sent late from " + site
                       : kind == "late_receiver" ? "received late at " + site
                       : kind == "flush"         ? "was flushing its event log"
                                                 : fmt::format("came late to {} at {}",
                                                               text(wait["cause_function"]), site));
}

Section table_of(Run& run, const std::vector<Record>& waits) {
    Section section{"Waiting, by its first cause"};
    section.sheet.fields = {{"rank", Field::Type::integer},
                            {"site"},
                            {"kind"},
                            {"time", Field::Type::real, Rule::sum, "seconds"},
                            {"for rank", Field::Type::integer},
                            {"late at"}};
    for (const Record& wait : waits)
        section.sheet.rows.push_back({wait["rank"], run.keep(brief(wait["site"])), wait["kind"],
                                      wait["seconds"], wait["cause_rank"],
                                      run.keep(brief(wait["cause_site"]))});
    section.title += wording::keep_largest(section.sheet, "time", most_rows);
    return section;
}

double total(const std::vector<Record>& records) {
    double sum = 0;
    for (const Record& record : records)
        sum += number(record["seconds"]);
    return sum;
}

const Record& longest(const std::vector<Record>& records) {
    return *std::ranges::max_element(
        records, [](const Record& a, const Record& b) { return a["seconds"] < b["seconds"]; });
}

class Waits final : public Analysis {
public:
    explicit Waits(const Context& context) : settings_(context.parameters) {}

    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    bool applies_to(Run& run) override {
        return run.origin() == Run::Origin::job ? run.trace() != nullptr
                                                : run.table(causes_table.name) != nullptr;
    }

    void derive(Run& run, Sheet& sheet) override {
        trace::Trace& trace = *run.trace();
        if (!finder_) {
            trace.match(finder_.emplace(trace, settings_.duration("shortest").count()));
            finder_->blame.finish();
        }
        if (sheet.name == causes_table.name)
            add_causes(trace, sheet);
        else if (finder_->last)
            for (const auto& [stretch, length] : finder_->blame.path.profile(finder_->last))
                sheet.rows.push_back({rank_of(trace, stretch.stream),
                                      trace.places()[stretch.from].site,
                                      trace.places()[stretch.to].site, seconds(length)});
        merge_and_rank(run, sheet);
    }

    std::vector<Section> summarize(Run& run) override {
        const auto waits = run.records(causes_table.name);
        const auto path = run.whole().records(path_table.name);
        if (waits.empty())
            return {};
        Section verdict{
            "Who made whom wait",
            {fmt::format("The ranks waited {} in all{}.", wording::seconds(total(waits)),
                         left_out_ > 0 ? fmt::format(", apart from {} for flushes of the log",
                                                     wording::seconds(number(seconds(left_out_))))
                                       : "")}};
        if (!path.empty()) {
            const Record& stretch = longest(path);
            verdict.sentences.push_back(fmt::format(
                "The critical path takes {}, of which {} on rank {} from {} to {}.",
                wording::seconds(total(path)), wording::seconds(number(stretch["seconds"])),
                stretch.rank(), brief(stretch["from_site"]), brief(stretch["to_site"])));
        }
        verdict.sentences.push_back(sentence_for(longest(waits)));
        return {table_of(run, waits), verdict};
    }

private:
    static Value rank_of(const trace::Trace& trace, std::int32_t stream) {
        return std::int64_t{trace.streams()[static_cast<std::size_t>(stream)].rank};
    }

    void add_causes(const trace::Trace& trace, Sheet& sheet) {
        for (const auto& [key, sum] : finder_->blame.sums) {
            const bool flush = key.cause.why == Why::flush;
            if (flush && !settings_.boolean("flushes")) {
                left_out_ += sum.all;
                continue;
            }
            const trace::Place &at = trace.places()[key.place],
                               &late = trace.places()[key.cause.place];
            sheet.rows.push_back({rank_of(trace, key.stream), at.function, at.site,
                                  word_of(key.why), rank_of(trace, key.cause.stream),
                                  flush ? "event log flush" : late.site, seconds(sum.all),
                                  seconds(sum.direct), flush ? Value() : late.function,
                                  word_of(key.cause.why)});
        }
    }

    const Parameters& settings_;
    std::optional<Finder> finder_;
    std::int64_t left_out_ = 0;
};

} // namespace
} // namespace mpitap::waits

MPITAP_COMPONENT(analysis, waits){.version = MPITAP_VERSION,
                                  .description = "Who made whom wait, from the event log",
                                  .priority = 10,
                                  .parameters = mpitap::waits::parameters,
                                  .tables = mpitap::waits::tables,
                                  .create = mpitap::create<mpitap::waits::Waits>};
