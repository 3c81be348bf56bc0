// What to do first: the findings, ranked by the time at stake, and the POP efficiencies.
#include "finding.hpp"

#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::findings {
namespace {

constexpr std::size_t most_shown = 5;
/// Ranks leave MPI_Init this far apart, so less waiting says nothing about the program.
constexpr double least_waiting = 0.005;

constexpr std::string_view titles =
    "Load imbalance,Late rank,Flood of tiny messages,Busy polling,Deep unexpected queue,"
    "Flush after every put,TCP within a host,Ranks share cores,Leaked requests";

constexpr std::array list_columns{
    Column{"finding", Cell::text, Rule::key, "",
           "load_imbalance, late_rank, tiny_messages, busy_polling, unexpected_queue, "
           "flush_per_put, local_tcp, shared_cores or leaked_requests"},
    Column{"function", Cell::text, Rule::key, "", "The MPI function where it shows most"},
    Column{"site", Cell::text, Rule::key, "", "Where that was called"},
    Column{"seconds", Cell::duration, Rule::sum, "seconds",
           "The time at stake for the mean rank, an estimate"},
    Column{"on", Cell::text, Rule::max, "", "The ranks that it affects"},
    Column{"evidence", Cell::text, Rule::max, "", "The figures that show it"},
    Column{"next_step", Cell::text, Rule::max, "", "What to try"},
    Column{"share", Cell::real, Rule::sum, "percent", "The time at stake as a part of the run"},
    Column{"title", Cell::text, Rule::max, "", "The finding's name for people"},
    Column{"headline", Cell::text, Rule::max, "", "Who is affected and where, to follow the title"},
};
constexpr Table list_table{.name = "findings.list",
                           .help = "What is worth mending, by the time at stake",
                           .columns = list_columns};

constexpr std::array efficiency_columns{
    Column{"load_balance", Cell::real, Rule::sum, "percent",
           "The ranks' mean time outside MPI, over the largest"},
    Column{"communication_efficiency", Cell::real, Rule::sum, "percent",
           "The largest time outside MPI, over the run's length"},
    Column{"parallel_efficiency", Cell::real, Rule::sum, "percent", "The product of those two"},
    Column{"ranks", Cell::int64, Rule::min, "", "How many ranks could be compared"},
    Column{"left_out", Cell::text, Rule::max, "", "Which could not, and why"},
};
constexpr Table efficiency_table{.name = "findings.efficiency",
                                 .help = "The efficiencies of the POP method",
                                 .columns = efficiency_columns};

constexpr std::array tables{&list_table, &efficiency_table};

constexpr std::array parameters{Parameter{
    .name = "threshold",
    .type = Parameter::Type::integer,
    .default_value = "5",
    .minimum = "0",
    .maximum = "100",
    .level = 2,
    .help = "The percentage of the run that waiting must cost to be a finding; flushes and "
            "tiny messages must cost a fifth of that. Lower it to see lesser ones."}};

Findings search(Account& account) {
    Findings found;
    Crowding crowding(account.run);
    find_busy_polling(account, found);
    find_flush_per_put(account, found);
    find_uneven_work(account, crowding, found);
    find_shared_cores(account, crowding, found);
    find_local_tcp(account, found);
    find_deep_queues_and_floods(account, found);
    find_ranks_late_in_turn(account, crowding, found);
    find_leaked_requests(account, found);
    return found;
}

bool is_worth_telling(Problem problem, double seconds, double share, double threshold) {
    switch (problem) {
    case Problem::load_imbalance:
    case Problem::late_rank:
        return share > threshold && seconds >= least_waiting;
    // Counts prove these where times could be noise, and they cost more across a network.
    case Problem::tiny_messages:
    case Problem::flush_per_put:
        return share > threshold / 5;
    default:
        return true;
    }
}

std::string headline_of(const Finding& finding) {
    std::string line = wording::ranks(finding.on);
    if (finding.problem == Problem::load_imbalance || finding.problem == Problem::late_rank)
        line += " waiting";
    if (!finding.place.function.empty())
        line += fmt::format(" in {}", finding.place.function);
    if (!finding.place.site.empty())
        line += " at " + wording::brief_site(finding.place.site);
    return line;
}

void fill_list(Account& account, double threshold, Sheet& sheet) {
    Run& run = account.run;
    for (const Finding& finding : search(account)) {
        Value seconds, share;
        if (finding.seconds && account.runtime > 0) {
            seconds = *finding.seconds / static_cast<double>(account.ranks.size());
            share = 100 * number(seconds) / account.runtime;
        }
        if (!is_worth_telling(finding.problem, number(seconds), number(share), threshold))
            continue;
        sheet.rows.push_back({word_of(finding.problem),
                              wording::unless_empty(finding.place.function),
                              wording::unless_empty(finding.place.site), seconds,
                              run.keep(wording::ranks(finding.on)), run.keep(finding.evidence),
                              run.keep(finding.next_step), share,
                              nth_word(titles, static_cast<std::size_t>(finding.problem)),
                              run.keep(headline_of(finding))});
    }
    wording::keep_largest(sheet, "seconds", sheet.rows.size());
}

void fill_efficiency(const Account& account, Sheet& sheet) {
    double all = 0, most = 0, runtime = 0;
    std::int64_t ranks = 0;
    for (const Rank& rank : account.ranks)
        if (rank.comparable) {
            all += rank.useful;
            most = std::max(most, rank.useful);
            runtime = std::max(runtime, rank.elapsed);
            ++ranks;
        }
    std::vector<std::string> reasons;
    reasons.reserve(account.left_out.size());
    for (const auto& [why, members] : account.left_out)
        reasons.push_back(fmt::format("{} on {}", why, wording::ranks(members)));
    const Value left_out =
        wording::unless_empty(account.run.keep(fmt::to_string(fmt::join(reasons, "; "))));
    // One rank of several is always in balance with itself.
    if (most <= 0 || (ranks == 1 && known(left_out)))
        return sheet.rows.push_back({Value(), Value(), Value(), ranks, left_out});
    const double mean = all / static_cast<double>(ranks);
    sheet.rows.push_back(
        {100 * mean / most, 100 * most / runtime, 100 * mean / runtime, ranks, left_out});
}

std::string first_line(std::size_t position, const Record& finding) {
    std::string line = fmt::format("{}. {}", position, text(finding["title"]));
    if (known(finding["seconds"]))
        line += fmt::format(", {} ({}) at stake", wording::seconds(number(finding["seconds"])),
                            wording::percent(number(finding["share"])));
    return fmt::format("{}: {}", line, text(finding["headline"]));
}

/// What kept ranks from being compared, if there are several and anything did.
std::optional<std::string> waiting_not_searched(Run& run) {
    for (const Record& row : run.records(efficiency_table.name))
        if (known(row["left_out"]) && coverage::job_size(run) > 1)
            return fmt::format(
                "Waiting could not be looked for{}: {}.",
                number(row["ranks"]) > 1 || run.table("waits.causes") != nullptr ? " in full" : "",
                text(row["left_out"]));
    return std::nullopt;
}

std::string nothing_found(Run& shown) {
    Run& run = shown.whole();
    if (const std::size_t all = run.table(list_table.name)->rows.size(); all > 0)
        return fmt::format("None at these calls; the whole run has {}.", all);
    if (!coverage::all_finished(run))
        return "Nothing was found in the calls that have returned.";
    return waiting_not_searched(run) ? "Nothing was found in what could be searched."
                                     : "Nothing was found.";
}

/// The default modules that some rank ran without.
std::vector<std::string> lacking(Run& run) {
    const std::size_t all = run.table("run.ranks")->rows.size();
    std::vector<std::string> modules;
    for (const std::string_view table :
         {"timing.calls", "queues.depth", "rma.epochs", "transport.peers"})
        if (const std::size_t with = coverage::ranks_with(run, table).size(); with < all)
            modules.push_back(std::string(table.substr(0, table.find('.'))) +
                              (with > 0 ? " on " + wording::count(all - with, "rank") : ""));
    return modules;
}

std::string describe_efficiency(Run& run) {
    const auto rows = run.records(efficiency_table.name);
    if (rows.empty() || !known(rows.front()["load_balance"]))
        return "Efficiency is unknown: too few ranks can be compared.";
    const Record& row = rows.front();
    return fmt::format("Parallel efficiency {} = load balance {} x communication efficiency {}{}.",
                       wording::percent(number(row["parallel_efficiency"])),
                       wording::percent(number(row["load_balance"])),
                       wording::percent(number(row["communication_efficiency"])),
                       known(row["left_out"])
                           ? ", over " + wording::rounded_count(number(row["ranks"]), "rank")
                           : "");
}

class Advice final : public Analysis {
public:
    explicit Advice(const Context& context)
        : threshold_(static_cast<double>(context.parameters.integer("threshold"))) {}

    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    bool applies_to(Run& run) override {
        if (run.origin() != Run::Origin::job)
            return run.table(list_table.name) != nullptr;
        const auto ranks = run.records("run.ranks");
        return std::ranges::any_of(ranks, [](const Record& rank) { return known(rank["mpi"]); });
    }

    void derive(Run& run, Sheet& sheet) override {
        Account& account = account_ ? *account_ : account_.emplace(run);
        if (sheet.name == list_table.name)
            fill_list(account, threshold_, sheet);
        else
            fill_efficiency(account, sheet);
    }

    std::vector<Section> summarize(Run& run) override {
        Section section{"Findings"};
        auto& lines = section.sentences;
        Sheet list = *run.table(list_table.name);
        const std::size_t all = list.rows.size();
        wording::keep_largest(list, "seconds", most_shown);
        for (std::size_t position = 0; const auto& row : list.rows) {
            const Record finding(list, row);
            lines.push_back(first_line(++position, finding));
            lines.push_back(fmt::format("   {}", text(finding["evidence"])));
            lines.push_back(fmt::format("   Next: {}", text(finding["next_step"])));
        }
        if (all == 0)
            lines.push_back(nothing_found(run));
        else if (run.origin() == Run::Origin::mean)
            lines.emplace_back("The stakes are means over the runs; the evidence is from one.");
        if (all > most_shown)
            lines.push_back(fmt::format("The table {} has all {}.", list_table.name, all));
        if (const auto modules = lacking(run.whole()); !modules.empty())
            lines.push_back(fmt::format("Some could not be looked for, without the {} {}.",
                                        modules.size() > 1 ? "modules" : "module",
                                        fmt::join(modules, ", ")));
        if (const auto sentence = waiting_not_searched(run.whole()))
            lines.push_back(*sentence);
        lines.push_back(describe_efficiency(run.whole()));
        return {section};
    }

private:
    double threshold_;
    std::optional<Account> account_;
};

} // namespace
} // namespace mpitap::findings

MPITAP_COMPONENT(analysis, findings){.version = MPITAP_VERSION,
                                     .description = "What to mend first, and the POP efficiencies",
                                     .priority = 70,
                                     .parameters = mpitap::findings::parameters,
                                     .tables = mpitap::findings::tables,
                                     .create = mpitap::create<mpitap::findings::Advice>};
