#include "framework/store/read/stored_run.hpp"

#include "framework/store/read/combine.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <utility>

namespace mpitap::store {
namespace {

bool same_columns(const Schema& a, const Schema& b) {
    return std::equal(a.columns.begin(), a.columns.end(), b.columns.begin(), b.columns.end(),
                      [](const Column& x, const Column& y) {
                          return x.name == y.name && x.cell == y.cell && x.rule == y.rule &&
                                 x.unit == y.unit;
                      });
}

} // namespace

StoredRun::StoredRun(const Directory& directory) {
    directory.check_format();
    notes_ = directory.notes();
    read_ranks(directory);
    note_missing_ranks();
    add_tables(directory.sites_file());
}

StoredRun::StoredRun(const Directory& directory, const std::filesystem::path& rank_file) {
    ranks_.emplace_back(directory, rank_file);
    add_tables({});
}

void StoredRun::add_tables(const std::filesystem::path& saved_sites) {
    std::vector<const RankFile*> files;
    for (const Rank& rank : ranks_) {
        files.push_back(&rank.file());
        origin_ns_ = std::min(origin_ns_, rank.header().first.realtime_ns);
    }
    sites_ = std::make_unique<SiteNames>(saved_sites, files);
    notes_.insert(notes_.end(), sites_->notes().begin(), sites_->notes().end());
    add_run_tables();
    add_stored_tables();
    add_trace();
}

void StoredRun::add_trace() {
    trace_ =
        std::make_unique<StoredTrace>(ranks_, [this](const Rank& rank) { return decoder(rank); });
    if (trace_->streams().empty())
        return trace_.reset();
    auto sheets = StoredTrace::sheets();
    add_table(std::move(sheets[0]), [this](Sheet& sheet) { trace_->fill_totals(sheet); });
    add_table(std::move(sheets[1]), [this](Sheet& sheet) { trace_->fill_clocks(sheet); });

    std::set<std::int64_t> losing;
    std::size_t lost = 0;
    for (const trace::Stream& stream : trace_->streams())
        if (stream.lost > 0) {
            losing.insert(stream.rank);
            lost += static_cast<std::size_t>(stream.lost);
        }
    if (lost > 0)
        notes_.push_back(
            fmt::format("the event log lacks {} of {}, and so their messages and waits",
                        wording::count(lost, "event"), wording::ranks(losing)));
}

void StoredRun::use_clock_file(const std::filesystem::path& path) {
    const auto clocks = read_clock_file(path);
    if (!trace_)
        throw std::runtime_error("--clocks is for a run with an event log, and this one has none");
    if (const auto missing = trace_->start_from(clocks); !missing.empty())
        notes_.push_back(
            fmt::format("{} has no clock for {}", path.string(), fmt::join(missing, ", ")));
}

void StoredRun::read_ranks(const Directory& directory) {
    for (const auto& path : directory.rank_files()) {
        try {
            const Rank& rank = ranks_.emplace_back(directory, path);
            if (!rank.file().damage().empty())
                notes_.push_back(rank.file().damage());
        } catch (const std::runtime_error& error) {
            notes_.emplace_back(error.what());
        }
    }
    std::stable_sort(ranks_.begin(), ranks_.end(), [](const Rank& a, const Rank& b) {
        return a.header().rank < b.header().rank;
    });
}

void StoredRun::note_missing_ranks() {
    std::int32_t size = 0;
    std::set<std::int64_t> present, missing, incomplete;
    for (const Rank& rank : ranks_) {
        if (rank.header().size <= most_ranks)
            size = std::max(size, rank.header().size);
        present.insert(rank.header().rank);
        if (rank.header().incomplete != 0)
            incomplete.insert(rank.header().rank);
    }
    for (std::int64_t rank = 0; rank < size; ++rank)
        if (!present.contains(rank))
            missing.insert(missing.end(), rank);
    if (!missing.empty())
        notes_.push_back(fmt::format("there is no record of {} of {}", wording::ranks(missing),
                                     wording::count(static_cast<std::size_t>(size), "rank")));
    if (!incomplete.empty())
        notes_.push_back(
            fmt::format("the figures of {} are incomplete: new rows could not be stored",
                        wording::ranks(incomplete)));
}

void StoredRun::add_stored_tables() {
    std::map<std::string_view, const Schema*> first_seen;
    std::map<std::string_view, std::set<std::int64_t>> differing;
    for (const Rank& rank : ranks_)
        for (const auto& [id, table] : rank.file().tables()) {
            const Schema& schema = table.schema;
            const auto [first, is_new] = first_seen.emplace(schema.name, &schema);
            if (!is_new) {
                if (!same_columns(*first->second, schema))
                    differing[schema.name].insert(rank.header().rank);
                continue;
            }
            auto sheets = sheets_of(schema.name, schema.help, schema.columns);
            for (std::size_t i = 0; i < sheets.size(); ++i)
                add_table(std::move(sheets[i]),
                          [this, &schema, i](Sheet& sheet) { fill_stored(sheet, schema, i); });
        }
    for (const auto& [name, ranks] : differing)
        notes_.push_back(fmt::format("{} leaves out {}, where it has other columns", name,
                                     wording::ranks(ranks)));
}

void StoredRun::fill_stored(Sheet& sheet, const Schema& schema, std::size_t index) {
    for (const Rank& rank : ranks_)
        for (const auto& [id, table] : rank.file().tables())
            if (table.schema.name == schema.name && same_columns(table.schema, schema))
                decoder(rank).add_rows(table, index, sheet);
    if (std::any_of(sheet.fields.begin() + 1, sheet.fields.end(),
                    [](const Field& field) { return is_key(field.rule); }))
        combine(sheet);
}

void StoredRun::add_table(Sheet empty, std::function<void(Sheet&)> fill) {
    std::string name = empty.name;
    tables_.emplace(std::move(name), Lazy{std::move(empty), std::move(fill)});
}

std::vector<std::string> StoredRun::table_names() {
    std::vector<std::string> names;
    for (const auto& [name, table] : tables_)
        names.push_back(name);
    return names;
}

const Sheet* StoredRun::table(std::string_view name) {
    const auto found = tables_.find(name);
    if (found == tables_.end())
        return nullptr;
    if (const auto fill = std::exchange(found->second.fill, nullptr)) {
        fill(found->second.sheet);
        amend_(found->second.sheet);
    }
    return &found->second.sheet;
}

bool StoredRun::read_in_parts(std::string_view name,
                              const std::function<void(const Sheet&, Part)>& visit) {
    const auto found = tables_.find(name);
    if (found == tables_.end())
        return false;
    Lazy& lazy = found->second;
    bool spilled = false;
    if (const auto fill = std::exchange(lazy.fill, nullptr)) {
        Sheet sheet = lazy.sheet;
        sheet.spill = [&](const Sheet& part) {
            visit(part, {!std::exchange(spilled, true), false});
        };
        fill(sheet);
        if (spilled) {
            lazy.fill = fill;
            visit(sheet, {false, true});
            return true;
        }
        lazy.sheet.rows = std::move(sheet.rows);
        amend_(lazy.sheet);
    }
    visit(lazy.sheet, {});
    return true;
}

Sheet StoredRun::group(const Sheet& sheet, const std::vector<std::string>& keys) {
    return store::group(sheet, keys);
}

std::string_view StoredRun::keep(std::string_view text) {
    return *kept_.emplace(text).first;
}

} // namespace mpitap::store
