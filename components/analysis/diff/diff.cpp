// The report of a difference: what changed most, and what was set up differently.
#include <mpitap/pattern.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <map>

namespace {

using namespace mpitap;
using Type = Field::Type;
using Figures = std::vector<Record>;

std::string amount(const Record& figure, std::string_view column) {
    return wording::cell(figure[column], text(figure["unit"]));
}

std::string relative(const Record& figure) {
    return number(figure["change"]) == 0  ? "same"
           : !known(figure["percent"])    ? "new"
           : number(figure["after"]) == 0 ? "gone"
                                          : fmt::format("{:+.1f}%", number(figure["percent"]));
}

std::string signed_change(const Record& figure) {
    return (number(figure["change"]) > 0 ? "+" : "") + amount(figure, "change");
}

std::string against_spread(const Record& figure, std::string_view words = "") {
    return fmt::format("{} {}{}", figure["beyond_spread"] == Value(true) ? "beyond" : "within",
                       words, amount(figure, "spread"));
}

std::string sentence_on(std::string_view what, const Record& figure) {
    return fmt::format("{} went from {} to {} ({}){}.", what, amount(figure, "before"),
                       amount(figure, "after"), relative(figure),
                       known(figure["spread"]) ? ", " + against_spread(figure, "the spread of ")
                                               : "");
}

std::string keep_first(Figures& figures, std::size_t count) {
    const std::size_t all = figures.size();
    figures.erase(figures.begin() + static_cast<std::ptrdiff_t>(std::min(all, count)),
                  figures.end());
    return all > count ? fmt::format(" (top {} of {})", count, all) : "";
}

class Changes {
public:
    Changes(Run& run, const Parameters::List& quiet, std::size_t rows) : run_(run), rows_(rows) {
        for (const Record& figure : run.records("diff.changes")) {
            const std::string_view table = text(figure["table"]), column = text(figure["column"]);
            has_spread_ |= known(figure["spread"]);
            if (!known(figure["change"]))
                one_sided_[known(figure["before"]) ? 0 : 1].insert(
                    table.substr(0, table.find('.')));
            else if (table == "run.ranks")
                totals_.emplace(column, figure);
            else if (table == "timing.calls" && column == "seconds")
                (text(figure["kind"]) == "setup" ? start_and_end_ : sites_).push_back(figure);
            else if (number(figure["change"]) != 0 &&
                     !chosen(quiet, {fmt::format("{}.{}", table, column)}))
                others_.push_back(figure);
            if (known(figure["change"]))
                shared_.insert(table.substr(0, table.find('.')));
        }
        std::erase_if(sites_, [](const Record& site) { return number(site["change"]) == 0; });
    }

    std::vector<std::string> overview() const {
        std::vector<std::string> sentences;
        std::map<std::string_view, std::set<std::int64_t>> unfinished;
        for (const Record& rank : run_.records("run.ranks"))
            if (text(rank["state"]) != "finished")
                unfinished[text(rank["state"])].insert(rank.rank());
        sentences.reserve(unfinished.size());
        for (const auto& [state, ranks] : unfinished)
            sentences.push_back(fmt::format("The times of {} are of part of a run ({}).",
                                            wording::ranks(ranks), state));
        if (const auto time = totals_.find("seconds"); time != totals_.end())
            sentences.push_back(sentence_on("Run time", time->second));
        if (const auto time = totals_.find("mpi_seconds"); time != totals_.end())
            sentences.push_back(sentence_on("MPI time", time->second));
        if (!start_and_end_.empty())
            sentences.push_back(sentence_on(
                fmt::format("Apart from that, {}", text(start_and_end_.front()["function"])),
                start_and_end_.front()));
        for (const std::size_t side : {0, 1}) {
            auto modules = one_sided_.at(side);
            std::erase_if(modules, [&](std::string_view name) { return shared_.contains(name); });
            if (!modules.empty())
                sentences.push_back(fmt::format("Not compared, as only the {} has it: {}.",
                                                side == 0 ? "first" : "second",
                                                fmt::join(modules, ", ")));
        }
        if (!has_spread_)
            sentences.emplace_back("One run each shows no spread; 'mpitap mean' of several does.");
        return sentences;
    }

    Section by_site() {
        Section section{"Call sites that changed most" + keep_first(sites_, rows_)};
        section.sheet.fields = {{"function"}, {"site"}};
        for (const Record& figure : sites_) {
            std::string site = wording::brief_site(text(figure["site"]));
            const std::string before = wording::brief_site(text(figure["site_before"]));
            const std::size_t line = before.rfind(':');
            if (known(figure["site_before"]) && !site.starts_with(before + " ") && before != site)
                site +=
                    fmt::format(" (was {})", line != std::string::npos &&
                                                     site.starts_with(before.substr(0, line + 1))
                                                 ? before.substr(line)
                                                 : before);
            section.sheet.rows.push_back({figure["function"], run_.keep(site)});
        }
        add_amounts(section.sheet, sites_);
        return section;
    }

    Section others() {
        // By share alone, the noise in microseconds would come first.
        const auto time = totals_.find("seconds");
        const double least = time != totals_.end() ? number(time->second["before"]) / 100 : 0;
        std::erase_if(others_, [&](const Record& figure) {
            return figure["beyond_spread"] == Value(false) ||
                   (text(figure["unit"]) == "seconds" &&
                    std::abs(number(figure["change"])) < least);
        });
        Section section{"Other figures that changed" + keep_first(others_, rows_)};
        section.sheet.fields = {{"figure"}, {"of"}};
        for (const Record& figure : others_)
            section.sheet.rows.push_back(
                {run_.keep(fmt::format("{}.{}", text(figure["table"]), text(figure["column"]))),
                 figure["key"]});
        add_amounts(section.sheet, others_);
        return section;
    }

private:
    /// As text, since the units differ from row to row.
    void add_amounts(Sheet& sheet, const Figures& figures) const {
        for (const char* name : {"before", "after", "change", "by", "spread"})
            sheet.fields.push_back({name, Type::real});
        if (!has_spread_)
            sheet.fields.pop_back();
        for (auto row = sheet.rows.begin(); const Record& figure : figures) {
            for (const std::string& cell :
                 {amount(figure, "before"), amount(figure, "after"), signed_change(figure),
                  relative(figure), known(figure["spread"]) ? against_spread(figure) : "-"})
                row->emplace_back(run_.keep(cell));
            (row++)->resize(sheet.fields.size());
        }
    }

    Run& run_;
    std::size_t rows_;
    bool has_spread_ = false;
    std::set<std::string_view> shared_;
    std::array<std::set<std::string_view>, 2> one_sided_;
    std::map<std::string_view, Record> totals_;
    Figures sites_, start_and_end_, others_;
};

std::string headline(const std::vector<Record>& settings) {
    std::array<std::string, 2> sides;
    for (const Record& setting : settings)
        for (const std::size_t side : {0, 1}) {
            const std::string_view value = text(setting[side == 0 ? "before" : "after"]);
            if (text(setting["kind"]) == "operand" && text(setting["name"]) == "directory")
                sides.at(side).insert(0, value);
            else if (text(setting["kind"]) == "operand" && value != "1")
                sides.at(side) += fmt::format(" ({} runs)", value);
        }
    return fmt::format("From {} to {}, for the mean rank", sides[0], sides[1]);
}

Section setup_of(Run& run, const std::vector<Record>& settings, std::size_t rows) {
    Section section{.title = "Set up differently",
                    .sheet = {.fields = {{"kind"}, {"name"}, {"before"}, {"after"}}}};
    std::map<std::string_view, std::size_t> of_kind;
    std::size_t unlisted = 0, one_sided = 0;
    for (const Record& setting : settings) {
        const std::string_view kind = text(setting["kind"]);
        if (kind == "operand")
            continue;
        if (!known(setting["before"]) || !known(setting["after"]))
            ++one_sided;
        else if (++of_kind[kind] > rows)
            ++unlisted;
        else
            section.sheet.rows.push_back(
                {kind, setting["name"], setting["before"], setting["after"]});
    }
    if (of_kind.empty())
        section.sentences.emplace_back("Nothing that both runs have on record.");
    if (unlisted > 0)
        section.sentences.push_back(
            fmt::format("{} more are in the table diff.settings.", unlisted));
    if (one_sided > 0)
        section.sentences.push_back(
            fmt::format("The table diff.settings has {} that only one side has.",
                        wording::count(one_sided, "setting")));
    if (const auto tables = run.table_names(); !std::ranges::contains(tables, "mpit.controls"))
        section.sentences.emplace_back(
            "To compare the library's control variables too, record with the mpit module.");
    return section;
}

constexpr std::array parameters{
    Parameter{.name = "rows",
              .type = Parameter::Type::integer,
              .default_value = "6",
              .minimum = "1",
              .maximum = "100000",
              .level = 1,
              .help =
                  "How many rows each part of a difference's report has. Raise it to see more."},
    Parameter{.name = "quiet",
              .type = Parameter::Type::list,
              .default_value = "timing.calls.m??_seconds,queues.depth.samples,transport.cpus.*,"
                               "eventlog.*,clocksync.*,findings.list.*,hang.*",
              .level = 4,
              .help = "Patterns of TABLE.COLUMN that the report does not list among the other "
                      "figures, as they repeat the sites' times or are about mpitap itself."}};

class Diff final : public Analysis {
public:
    explicit Diff(const Context& context)
        : rows_(static_cast<std::size_t>(context.parameters.integer("rows"))),
          quiet_(context.parameters.list("quiet")) {}

    bool reads(Run::Origin origin) const override { return origin == Run::Origin::difference; }

    std::vector<Section> summarize(Run& run) override {
        const auto settings = run.records("diff.settings");
        Changes changes(run, quiet_, rows_);
        std::vector<Section> sections{{headline(settings), changes.overview()}};
        for (const Section& section : {changes.by_site(), changes.others()})
            if (!section.sheet.rows.empty())
                sections.push_back(section);
        sections.push_back(setup_of(run, settings, rows_));
        return sections;
    }

private:
    std::size_t rows_;
    Parameters::List quiet_;
};

} // namespace

MPITAP_COMPONENT(analysis, diff){.version = MPITAP_VERSION,
                                 .description = "What changed most between two runs",
                                 .priority = 95,
                                 .parameters = parameters,
                                 .create = mpitap::create<Diff>};
