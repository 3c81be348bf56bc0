// Where the MPI time went: by function, by call site and by rank.
#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <map>
#include <unordered_map>

namespace {

using namespace mpitap;
using Type = Field::Type;

const Field time_field{"time", Type::real, Rule::sum, "seconds"};
const Field share_field{"of MPI", Type::real, Rule::sum, "percent"};
const Field calls_field{"calls", Type::integer, Rule::sum};
const std::array further_fields{Field{"longest", Type::real, Rule::max, "seconds"},
                                Field{"sent", Type::integer, Rule::sum, "bytes"},
                                Field{"received", Type::integer, Rule::sum, "bytes"}};

Value share(double part, double whole) {
    return whole > 0 ? Value(std::min(100.0, 100 * part / whole)) : Value();
}

Value whole_number(double figure) {
    return std::int64_t{std::llround(figure)};
}

/// Python's `<module>` and `solve.<locals>.step` have no template arguments to lose.
std::string brief_caller(std::string_view name) {
    return name.starts_with('<') || name.contains(".<") ? std::string(name)
                                                        : wording::without_signature(name);
}

/// Some rows of timing.calls together.
struct Total {
    void add(const Total& part) {
        if (part.busiest_seconds > busiest_seconds) {
            busiest_seconds = part.busiest_seconds;
            busiest_rank = part.busiest_rank;
        }
        seconds += part.seconds;
        calls += part.calls;
        sent += part.sent;
        received += part.received;
        longest = std::max(longest, part.longest);
    }

    /// For further_fields.
    std::array<Value, 3> further() const {
        return {longest, whole_number(sent), whole_number(received)};
    }

    double seconds = 0, calls = 0, sent = 0, received = 0;
    Value longest{};
    std::int64_t busiest_rank = 0;
    double busiest_seconds = -1;
};

class Profile {
public:
    Profile(Run& run, const Parameters& settings)
        : run_(run), times_(coverage::times(run.whole())),
          rows_(static_cast<std::size_t>(settings.integer("rows"))),
          order_(settings.string("sort") == "seconds" ? "time" : settings.string("sort")) {
        const auto shown = coverage::ranks_with(run, "timing.calls");
        std::erase_if(times_, [&](const auto& rank) { return !shown.contains(rank.first); });
        for (const auto& [rank, time] : times_)
            mpi_seconds_ += time.in_mpi;
        add_up(*run.table("timing.calls"));
    }

    bool has_calls() const { return !by_site_.empty(); }

    Section overview() const {
        const auto ranks = static_cast<double>(times_.size());
        double elapsed = 0, paused = 0, listed = 0;
        bool threaded = false;
        for (const Record& rank : run_.records("run.ranks"))
            if (const auto time = times_.find(rank.rank()); time != times_.end()) {
                elapsed += time->second.recorded;
                paused += number(rank["paused_seconds"]);
                threaded |= time->second.callers > 1;
            }
        for (const auto& [rank, total] : by_rank_)
            listed += total.seconds;

        Section section{paused > 0 ? "Recording was paused throughout." : "Nothing was timed."};
        if (elapsed > 1e-6)
            section.title = fmt::format(
                "MPI took {} of the time: {} of {} for the mean rank{}{}.",
                wording::percent(number(share(mpi_seconds_, elapsed))),
                wording::seconds(mpi_seconds_ / ranks), wording::seconds(elapsed / ranks),
                coverage::unless_all(run_, "timing.calls"),
                paused > 0 ? ", leaving out " + wording::seconds(paused / ranks) + " paused" : "");
        auto& sentences = section.sentences;
        if (threaded)
            sentences.emplace_back("Times are summed over the threads that called MPI.");
        if (listed > 1.01 * mpi_seconds_)
            sentences.emplace_back(
                "Below, a call from a callback is also part of the call around it.");
        else if (listed < 0.9999 * mpi_seconds_)
            sentences.push_back(fmt::format("The calls below took {} of that.",
                                            wording::percent(100 * listed / mpi_seconds_)));
        std::set<std::string_view> skipped;
        for (const auto& [rank, kinds] : coverage::untimed_kinds(run_))
            skipped.insert(kinds);
        if (!skipped.empty())
            sentences.push_back(fmt::format("Not timed: {}.", fmt::join(skipped, "; ")));
        std::vector<std::string> apart;
        apart.reserve(setup_.size());
        for (const auto& [function, seconds] : setup_)
            apart.push_back(fmt::format("{} {}", function, wording::seconds(seconds / ranks)));
        if (!apart.empty())
            sentences.push_back(fmt::format("Apart from that: {}.", fmt::join(apart, ", ")));
        return section;
    }

    Section by_function() const {
        std::map<std::string_view, Total> functions;
        for (const auto& [place, total] : by_site_)
            functions[place.first].add(total);
        Section section{"By function, " + coverage::over(run_, "timing.calls")};
        Sheet& sheet = section.sheet;
        sheet.fields = {{"function"}, time_field, share_field, calls_field};
        sheet.fields.append_range(further_fields);
        for (const auto& [function, total] : functions) {
            const auto [longest, sent, received] = total.further();
            sheet.rows.push_back({function, total.seconds, share(total.seconds, mpi_seconds_),
                                  whole_number(total.calls), longest, sent, received});
        }
        section.title += wording::keep_largest(sheet, order_, rows_);
        return section;
    }

    Section by_site() const {
        Section section{"By call site"};
        Sheet& sheet = section.sheet;
        sheet.fields = {{"function"}, {"site"}, time_field, share_field, calls_field};
        const auto further = add_field_for_order(sheet);
        sheet.fields.push_back({"most on"});
        for (const auto& [place, total] : by_site_) {
            auto& row = sheet.rows.emplace_back(Sheet::Row{place.first, place.second, total.seconds,
                                                           share(total.seconds, mpi_seconds_),
                                                           whole_number(total.calls)});
            if (further)
                row.push_back(total.further().at(*further));
            row.emplace_back(run_.keep(wording::ranks({total.busiest_rank})));
        }
        section.title += wording::keep_largest(sheet, order_, rows_);
        const bool has_lines = std::ranges::any_of(
            sheet.rows, [](const auto& row) { return !text(row[1]).contains("+0x"); });
        section.title += has_lines ? "" : "; compile with -g to see source lines";
        name_callers(sheet);
        return section;
    }

    Section by_rank() const {
        Section section{"By rank"};
        Sheet& sheet = section.sheet;
        sheet.fields = {{"rank", Type::integer},
                        {"host"},
                        time_field,
                        {"of run", Type::real, Rule::sum, "percent"},
                        calls_field};
        const auto further = add_field_for_order(sheet);
        const auto ranks = run_.records("run.ranks");
        const std::size_t each_end = (rows_ + 2) / 3;
        for (const Record& rank : ranks) {
            const auto time = times_.find(rank.rank());
            if (time == times_.end() && ranks.size() > 2 * each_end)
                continue;
            auto& row = sheet.rows.emplace_back(Sheet::Row{rank["rank"], rank["host"]});
            if (time != times_.end()) {
                const auto found = by_rank_.find(rank.rank());
                const Total total = found != by_rank_.end() ? found->second : Total{};
                const double seconds = std::min(total.seconds, time->second.in_mpi);
                row.insert(row.end(), {seconds, share(seconds, time->second.recorded),
                                       whole_number(total.calls)});
                if (further)
                    row.push_back(total.further().at(*further));
            }
            row.resize(sheet.fields.size());
        }
        if (order_ != "time" || sheet.rows.size() > 2 * each_end)
            wording::keep_largest(sheet, order_, sheet.rows.size());
        // The rank that spends least in MPI is the one that the others wait for.
        if (const auto end = static_cast<std::ptrdiff_t>(each_end);
            std::ssize(sheet.rows) > 2 * end) {
            section.title += fmt::format(" (the most and the least of {})", sheet.rows.size());
            sheet.rows.erase(sheet.rows.begin() + end, sheet.rows.end() - end);
        }
        return section;
    }

private:
    using Place = std::pair<std::string_view, std::string_view>; ///< A function and a site.

    void add_up(const Sheet& calls) {
        const std::size_t rank = calls.at("rank"), function = calls.at("function"),
                          site = calls.at("site"), kind = calls.at("kind"),
                          seconds = calls.at("seconds"), count = calls.at("calls"),
                          sent = calls.at("bytes_sent"), received = calls.at("bytes_received"),
                          longest = calls.at("max_seconds");
        // Ranks mostly have the same sites in the same order, which the hint makes use of.
        auto next = by_site_.begin();
        for (const auto& row : calls.rows) {
            const double time = number(row[seconds]);
            if (text(row[kind]) == "setup") {
                setup_[text(row[function])] += time;
                continue;
            }
            const Total part{time,
                             number(row[count]),
                             number(row[sent]),
                             number(row[received]),
                             row[longest],
                             integer(row[rank]),
                             time};
            next = by_site_.try_emplace(next, {text(row[function]), text(row[site])});
            (next++)->second.add(part);
            by_rank_[part.busiest_rank].add(part);
        }
    }

    /// If the order is by one of further_fields, adds it and says which it is.
    std::optional<std::size_t> add_field_for_order(Sheet& sheet) const {
        for (std::size_t i = 0; i < further_fields.size(); ++i)
            if (further_fields.at(i).name == order_) {
                sheet.fields.push_back(further_fields.at(i));
                return i;
            }
        return std::nullopt;
    }

    /// Takes C++ signatures out of the sites, and adds the function around each source line.
    void name_callers(Sheet& sheet) const {
        std::unordered_map<std::string_view, std::string_view> callers;
        for (const Record& row : run_.records("run.sites"))
            if (known(row["line"]) && known(row["caller"]))
                callers.emplace(text(row["site"]), text(row["caller"]));
        const std::size_t site = sheet.at("site"), last = sheet.fields.size();
        for (auto& row : sheet.rows)
            if (const auto caller = callers.find(text(row[site])); caller != callers.end()) {
                sheet.fields.resize(last + 1, {"in"});
                row.emplace_back(run_.keep(brief_caller(caller->second)));
            } else {
                row[site] = run_.keep(wording::brief_site(text(row[site])));
            }
        for (auto& row : sheet.rows)
            row.resize(sheet.fields.size());
    }

    Run& run_;
    std::map<std::int64_t, coverage::Time> times_; ///< Of the ranks shown, in all their calls.
    std::size_t rows_;
    std::string order_;
    double mpi_seconds_ = 0;
    std::map<Place, Total> by_site_;
    std::unordered_map<std::int64_t, Total> by_rank_;
    std::map<std::string_view, double, std::greater<>> setup_; ///< Starting comes before ending.
};

constexpr std::array parameters{
    Parameter{.name = "rows",
              .type = Parameter::Type::integer,
              .default_value = "6",
              .minimum = "1",
              .maximum = "1000000000",
              .level = 1,
              .help = "How many functions and call sites the summary lists. Raise it to see more; "
                      "'mpitap report --top' sets it."},
    Parameter{.name = "sort",
              .type = Parameter::Type::enumeration,
              .default_value = "time",
              .choices = "time,seconds,calls,longest,sent,received",
              .level = 2,
              .help = "The column by which the summary chooses and orders its rows, where seconds "
                      "is time. 'mpitap report --sort' sets it."}};

class Summary final : public Analysis {
public:
    explicit Summary(const Context& context) : settings_(context.parameters) {}

    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    std::vector<Section> summarize(Run& run) override {
        const Sheet* calls = run.table("timing.calls");
        if (calls == nullptr || calls->rows.empty())
            return {};
        const Profile profile(run, settings_);
        if (!profile.has_calls())
            return {profile.overview()};
        return {profile.overview(), profile.by_function(), profile.by_site(), profile.by_rank()};
    }

private:
    const Parameters& settings_;
};

} // namespace

MPITAP_COMPONENT(analysis, summary){.version = MPITAP_VERSION,
                                    .description = "MPI time by function, call site and rank",
                                    .parameters = parameters,
                                    .create = mpitap::create<Summary>};
