// Where the MPI time went: by function, by call site and by rank.
#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <map>

namespace {

using namespace mpitap;
using Type = Field::Type;

const Field time_field{"time", Type::real, Rule::sum, "seconds"};
const Field share_field{"of MPI", Type::real, Rule::sum, "percent"};
const Field calls_field{"calls", Type::integer, Rule::sum};

Value share(double part, double whole) {
    return whole > 0 ? Value(std::min(100.0, 100 * part / whole)) : Value();
}

double total(const Sheet& sheet, std::string_view column) {
    double sum = 0;
    for (const std::size_t index = sheet.at(column); const auto& row : sheet.rows)
        sum += number(row[index]);
    return sum;
}

/// Keeps the `count` rows with the most in `column`, and says so in a title if any were cut.
std::string keep_largest(Sheet& sheet, std::string_view column, std::size_t count) {
    const std::size_t index = sheet.at(column), all = sheet.rows.size();
    std::stable_sort(sheet.rows.begin(), sheet.rows.end(),
                     [&](const auto& a, const auto& b) { return b[index] < a[index]; });
    sheet.rows.resize(std::min(all, count));
    return all > count ? fmt::format(" (top {} of {})", count, all) : "";
}

class Profile {
public:
    Profile(Run& run, const Sheet& all_calls, std::size_t rows)
        : run_(run), ranks_(*run.table("run.ranks")),
          rows_(rows), calls_{.fields = all_calls.fields}, setup_{.fields = all_calls.fields} {
        for (const std::size_t kind = all_calls.at("kind"); const auto& row : all_calls.rows)
            (text(row[kind]) == "setup" ? setup_ : calls_).rows.push_back(row);
        mpi_seconds_ = total(calls_, "seconds");
        const auto threads = coverage::callers(run);
        for (const Record& rank : run.records("run.ranks")) {
            const double callers = threads.at(rank.rank());
            threaded_ |= callers > 1;
            recorded_seconds_ += recorded_[rank.rank()] =
                callers * (number(rank["seconds"]) - number(rank["paused_seconds"]));
        }
    }

    std::vector<std::string> overview() const {
        const double paused = total(ranks_, "paused_seconds");
        const double elapsed = recorded_seconds_;
        const auto ranks = static_cast<double>(ranks_.rows.size());
        std::vector<std::string> sentences;
        if (elapsed > 1e-6)
            sentences.push_back(fmt::format(
                "MPI took {} of the time: {} of {} for the mean rank{}.",
                wording::percent(number(share(mpi_seconds_, elapsed))),
                wording::seconds(mpi_seconds_ / ranks), wording::seconds(elapsed / ranks),
                paused > 0 ? ", leaving out " + wording::seconds(paused / ranks) + " paused" : ""));
        else if (paused > 0)
            sentences.emplace_back("Recording was paused throughout.");
        if (threaded_)
            sentences.emplace_back("Times are summed over the threads that called MPI.");
        std::set<std::string_view> skipped;
        for (const Record& setting : run_.records("run.parameters"))
            if (text(setting["name"]) == "module_timing_skip" && !text(setting["value"]).empty())
                skipped.insert(text(setting["value"]));
        if (!skipped.empty())
            sentences.push_back(fmt::format("Not timed: {}.", fmt::join(skipped, "; ")));
        std::vector<std::string> apart;
        const Sheet setup = run_.group(setup_, {"function"});
        for (const auto& row : setup.rows)
            apart.push_back(fmt::format(
                "{} {}", text(row[0]), wording::seconds(number(row[setup.at("seconds")]) / ranks)));
        if (!apart.empty())
            sentences.push_back(
                fmt::format("Apart from that: {}.", fmt::join(apart.rbegin(), apart.rend(), ", ")));
        return sentences;
    }

    Section by_function() const {
        Sheet from = run_.group(calls_, {"function"});
        Section section{"By function, over all ranks" + keep_largest(from, "seconds", rows_)};
        section.sheet.fields = {{"function"},
                                time_field,
                                share_field,
                                calls_field,
                                {"longest", Type::real, Rule::max, "seconds"},
                                {"sent", Type::integer, Rule::sum, "bytes"},
                                {"received", Type::integer, Rule::sum, "bytes"}};
        for (const auto& row : from.rows) {
            const Value& seconds = row[from.at("seconds")];
            section.sheet.rows.push_back({row[0], seconds, share(number(seconds), mpi_seconds_),
                                          row[from.at("calls")], row[from.at("max_seconds")],
                                          row[from.at("bytes_sent")],
                                          row[from.at("bytes_received")]});
        }
        return section;
    }

    Section by_site() const {
        Sheet from = run_.group(calls_, {"function", "site"});
        Section section{"By call site" + keep_largest(from, "seconds", rows_)};
        section.sheet.fields = {{"function"}, {"site"},    time_field,
                                share_field,  calls_field, {"most on"}};
        bool has_callers = false;
        for (const auto& row : from.rows) {
            const Value& seconds = row[from.at("seconds")];
            const auto [site, caller] = describe(text(row[1]));
            section.sheet.rows.push_back({row[0], site, seconds,
                                          share(number(seconds), mpi_seconds_),
                                          row[from.at("calls")], busiest_rank(row), caller});
            has_callers |= known(caller);
        }
        if (has_callers)
            section.sheet.fields.push_back({"in"});
        for (auto& row : section.sheet.rows)
            row.resize(section.sheet.fields.size());
        return section;
    }

    Section by_rank() const {
        const Sheet from = run_.group(calls_, {"rank"});
        std::map<Value, const Sheet::Row*> of_rank;
        for (const auto& row : from.rows)
            of_rank[row[0]] = &row;
        Section section{"By rank"};
        Sheet& sheet = section.sheet;
        sheet.fields = {{"rank", Type::integer},
                        {"host"},
                        time_field,
                        {"of run", Type::real, Rule::sum, "percent"},
                        calls_field};
        for (const auto& rank : ranks_.rows) {
            const Sheet::Row* row = of_rank[rank[0]];
            const double seconds = row != nullptr ? number((*row)[from.at("seconds")]) : 0;
            const double elapsed = recorded_.at(integer(rank[0]));
            sheet.rows.push_back({rank[0], rank[ranks_.at("host")], seconds,
                                  share(seconds, elapsed),
                                  row != nullptr ? (*row)[from.at("calls")] : std::int64_t{0}});
        }
        // The rank that spends least in MPI is the one that the others wait for.
        if (const auto each_end = static_cast<std::ptrdiff_t>((rows_ + 2) / 3);
            std::ssize(sheet.rows) > 2 * each_end) {
            section.title += fmt::format(" (the most and the least of {})", sheet.rows.size());
            keep_largest(sheet, "time", sheet.rows.size());
            sheet.rows.erase(sheet.rows.begin() + each_end, sheet.rows.end() - each_end);
        }
        return section;
    }

private:
    /// The site without a C++ signature, and the function around it if the site does not name it.
    std::pair<Value, Value> describe(std::string_view site) const {
        for (const Record& row : run_.records("run.sites"))
            if (text(row["site"]) == site && known(row["line"]) && known(row["caller"]))
                return {site, run_.keep(wording::without_signature(text(row["caller"])))};
        return {run_.keep(wording::brief_site(site)), Value()};
    }

    Value busiest_rank(const Sheet::Row& function_and_site) const {
        const std::size_t function = calls_.at("function"), site = calls_.at("site"),
                          seconds = calls_.at("seconds");
        const Sheet::Row* busiest = nullptr;
        for (const auto& row : calls_.rows)
            if (row[function] == function_and_site[0] && row[site] == function_and_site[1] &&
                (busiest == nullptr || (*busiest)[seconds] < row[seconds]))
                busiest = &row;
        return busiest != nullptr ? Value(run_.keep(wording::ranks({integer(busiest->front())})))
                                  : Value();
    }

    Run& run_;
    const Sheet& ranks_;
    std::size_t rows_;
    Sheet calls_, setup_;
    double mpi_seconds_;
    /// The time that each rank could have spent in MPI, over its threads.
    std::map<std::int64_t, double> recorded_;
    double recorded_seconds_ = 0;
    bool threaded_ = false;
};

std::string headline(const Sheet& ranks) {
    std::set<std::string_view> programs, libraries, hosts;
    std::map<std::string_view, std::set<std::int64_t>> by_state;
    for (const auto& row : ranks.rows) {
        programs.insert(text(row[ranks.at("program")]));
        libraries.insert(known(row[ranks.at("mpi")]) ? text(row[ranks.at("mpi")]) : "no MPI");
        hosts.insert(text(row[ranks.at("host")]));
        by_state[text(row[ranks.at("state")])].insert(integer(row[0]));
    }
    std::vector<std::string> states;
    states.reserve(by_state.size());
    for (const auto& [state, members] : by_state)
        states.push_back((by_state.size() > 1 ? wording::ranks(members) + " " : "") +
                         (state == "unknown" ? "in an unknown state" : std::string(state)));
    return fmt::format("{}: {} on {}, {}; {}", fmt::join(programs, " + "),
                       wording::count(ranks.rows.size(), "rank"),
                       wording::count(hosts.size(), "host"), fmt::join(libraries, " + "),
                       fmt::join(states, "; "));
}

constexpr std::array parameters{Parameter{
    .name = "rows",
    .type = Parameter::Type::integer,
    .default_value = "6",
    .minimum = "1",
    .maximum = "100000",
    .level = 1,
    .help = "How many functions and call sites the summary lists. Raise it to see more."}};

class Summary final : public Analysis {
public:
    explicit Summary(const Context& context)
        : rows_(static_cast<std::size_t>(context.parameters.integer("rows"))) {}

    std::vector<Section> summarize(Run& run) override {
        std::vector<Section> sections{{headline(*run.table("run.ranks"))}};
        const Sheet* calls = run.table("timing.calls");
        if (calls == nullptr || calls->rows.empty())
            return sections;
        const Profile profile(run, *calls, rows_);
        sections.front().sentences = profile.overview();
        if (Section functions = profile.by_function(); !functions.sheet.rows.empty())
            sections.insert(sections.end(),
                            {std::move(functions), profile.by_site(), profile.by_rank()});
        return sections;
    }

private:
    std::size_t rows_;
};

} // namespace

MPITAP_COMPONENT(analysis, summary){.version = MPITAP_VERSION,
                                    .description = "MPI time by function, call site and rank",
                                    .parameters = parameters,
                                    .create = mpitap::create<Summary>};
