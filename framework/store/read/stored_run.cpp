#include "framework/store/read/stored_run.hpp"

#include "framework/store/read/combine.hpp"

#include <mpitap/wording.hpp>

#include <fmt/core.h>

#include <utility>

namespace mpitap::store {
namespace {

/// Well above any real job; a damaged header must not make us list billions of ranks.
constexpr std::int32_t most_ranks = 1 << 24;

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

    std::vector<const RankFile*> files;
    for (const Rank& rank : ranks_) {
        files.push_back(&rank.file());
        origin_ns_ = std::min(origin_ns_, rank.header().first.realtime_ns);
    }
    sites_ = std::make_unique<SiteNames>(directory.sites_file(), files);
    notes_.insert(notes_.end(), sites_->notes().begin(), sites_->notes().end());
    add_run_tables();
    add_stored_tables();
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
                    [](const Field& field) { return field.rule == Rule::key; }))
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

Sheet StoredRun::group(const Sheet& sheet, const std::vector<std::string>& keys) {
    return store::group(sheet, keys);
}

std::string_view StoredRun::keep(std::string_view text) {
    return *kept_.emplace(text).first;
}

} // namespace mpitap::store
