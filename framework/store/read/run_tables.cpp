// The tables about the run itself, which are not stored as rows.
#include "framework/store/read/algebra/difference.hpp"
#include "framework/store/read/algebra/mean.hpp"
#include "framework/store/read/combine.hpp"
#include "framework/store/read/stored_run.hpp"

#include <mpitap/wording.hpp>

namespace mpitap::store {
namespace {

using Type = Field::Type;
using wording::unless_empty;

Field rank_field() {
    return sheets_of("", "", {}).front().fields.front();
}

Sheet ranks_sheet() {
    return {
        "run.ranks",
        "Where each rank ran, and what became of it",
        {rank_field(),
         {"host", Type::text, Rule::max, "", "The host's name"},
         {"state", Type::text, Rule::max, "", "running, finished, died or unknown"},
         {"seconds", Type::real, Rule::sum, "seconds",
          "From the end of start-up to finalizing, or to last_seen_at"},
         {"paused_seconds", Type::real, Rule::sum, "seconds", "The part of that spent paused"},
         {"last_seen_at", Type::real, Rule::max, "seconds", "Its last sign of life"},
         {"stopped", Type::boolean, Rule::max, "", "Now held by a signal or a debugger"},
         {"concurrent", Type::boolean, Rule::max, "", "It has MPI_THREAD_MULTIPLE"},
         {"threads", Type::integer, Rule::max, "", "The program's own, when last seen"},
         {"pid", Type::integer, Rule::max, "", "The process id"},
         {"program", Type::text, Rule::max, "", "The program's name"},
         {"mpi", Type::text, Rule::max, "", "The MPI library"},
         {"clock", Type::text, Rule::max, "", "The clock component"},
         {"realm", Type::text, Rule::max, "", std::string(realm_column.help)},
         {"job_size", Type::integer, Rule::max, "", "The ranks in its world, on record or not"}}};
}

Sheet sites_sheet() {
    return {"run.sites",
            "What each site's short name stands for",
            {{"site", Type::text, Rule::key, "", "As other tables name it"},
             {"caller", Type::text, Rule::max, "", "The program's function, demangled"},
             {"file", Type::text, Rule::max, "", "The source file's full path"},
             {"line", Type::integer, Rule::max, "", "The source line"},
             {"object", Type::text, Rule::max, "", "The executable or shared library"},
             {"source", Type::text, Rule::max, "", "The line's text, if it is as it was then"},
             {"build", Type::text, Rule::max, "", "The object's build id, or its size and time"}}};
}

Sheet realms_sheet() {
    return {"run.realms",
            "The sets of ranks that offer the same tables and variables, with the same meaning",
            {{"realm", Type::text, Rule::key, "", "A name that follows from what is offered"},
             {"ranks", Type::integer, Rule::sum, "", "How many ranks it has"},
             {"members", Type::text, Rule::max, "", "Which those are; run.ranks has them all"},
             {"modules", Type::text, Rule::max, "", "The modules that declared tables"},
             {"variables", Type::integer, Rule::max, "", "The rows of their catalogs"}}};
}

Sheet tables_sheet() {
    return {"run.tables",
            "Which rank recorded which table. Without it, a rank's figures are absent, not zero",
            {rank_field(), {"table", Type::text, Rule::key, "", "The table's name"}}};
}

Sheet::Row rank_row(const Rank& rank, const Decoder& decoder) {
    constexpr std::array<std::string_view, 4> states{"running", "finished", "died", "unknown"};
    const Header& header = rank.header();
    const auto end =
        static_cast<double>(header.stopping != unknown ? header.stopping : rank.file().last_seen());
    const auto since = [&](std::int64_t ticks) {
        return ticks != unknown ? std::max(0.0, end - static_cast<double>(ticks)) : 0;
    };
    const auto if_started = [&](double ticks) {
        return header.started != unknown ? Value(rank.file().seconds(ticks)) : Value();
    };
    return {std::int64_t{header.rank},
            decoder.text(header.host),
            states.at(static_cast<std::size_t>(rank.state())),
            if_started(since(header.started)),
            if_started(static_cast<double>(header.paused_ticks) + since(header.paused_since)),
            decoder.instant(rank.file().last_seen()),
            rank.stopped(),
            header.concurrent != 0,
            header.threads > 0 ? Value(std::int64_t{header.threads}) : Value(),
            header.pid,
            decoder.text(header.program),
            decoder.text(header.mpi),
            decoder.text(header.clock),
            rank.realm(),
            header.size > 0 ? Value(std::int64_t{header.size}) : Value()};
}

Sheet::Row site_row(const SiteNames::Object& object, const SiteNames::Site& site) {
    const Location& at = site.location;
    return {std::string_view(site.name), unless_empty(at.symbol),
            unless_empty(at.file),       at.line > 0 ? Value(std::int64_t{at.line}) : Value(),
            unless_empty(object.first),  unless_empty(site.source),
            unless_empty(object.second)};
}

} // namespace

std::vector<Sheet> run_sheets() {
    std::vector<Sheet> sheets = StoredTrace::sheets();
    for (const auto& derived : {algebra::MeanRun::sheets(), algebra::DifferenceRun::sheets()})
        sheets.append_range(derived);
    sheets.insert(sheets.begin(), {ranks_sheet(), sites_sheet(), realms_sheet(), tables_sheet(),
                                   Tables::notes_sheet()});
    return sheets;
}

void StoredRun::add_run_tables() {
    add_table(ranks_sheet(), [this](Sheet& sheet) {
        for (const Rank& rank : ranks_)
            sheet.rows.push_back(rank_row(rank, decoder(rank)));
    });
    add_table(sites_sheet(), [this](Sheet& sheet) {
        for (const auto& [object, sites] : sites_->all())
            for (const auto& [address, site] : sites)
                sheet.rows.push_back(site_row(object, site));
        combine(sheet);
    });
    add_table(realms_sheet(), [this](Sheet& sheet) { fill_realms(sheet); });
    add_table(tables_sheet(), [this](Sheet& sheet) {
        for (std::size_t i = 0; i < ranks_.size(); ++i)
            for (const Declared& declared : declared_[i])
                for (const Sheet& own : declared.as->sheets)
                    sheet.rows.push_back(
                        {std::int64_t{ranks_[i].header().rank}, std::string_view(own.name)});
    });
}

} // namespace mpitap::store
