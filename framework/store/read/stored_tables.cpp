// The tables that ranks stored as rows, brought together by name.
#include "framework/store/files.hpp"
#include "framework/store/read/columns.hpp"
#include "framework/store/read/combine.hpp"
#include "framework/store/read/parallel.hpp"
#include "framework/store/read/progress.hpp"
#include "framework/store/read/stored_run.hpp"

#include <fmt/format.h>

#include <set>

namespace mpitap::store {

/// Neither the columns' order, their help nor their place in the row is part of it.
static std::string meaning_of(const std::vector<Sheet>& sheets) {
    std::set<std::string> columns;
    for (const Sheet& sheet : sheets)
        for (const Field& field : sheet.fields)
            columns.insert(fmt::format("{} {} {} {} {}", sheet.name, field.name,
                                       name_of(field.type), field.unit, name_of(field.rule)));
    return digest(fmt::format("{}", fmt::join(columns, "\n")));
}

void StoredRun::add_stored_tables() {
    std::map<std::string_view, std::vector<Version>> by_name;
    for (const Rank& rank : ranks_) {
        auto& declared = declared_.emplace_back();
        for (const auto& [id, table] : rank.file().tables()) {
            const Schema& schema = table.schema;
            const auto [found, is_new] = declarations_.try_emplace(&schema);
            Declaration& declaration = found->second;
            declared.push_back({&declaration, &table});
            if (!is_new)
                continue;
            declaration.sheets = sheets_of(schema.name, schema.help, schema.columns);
            declaration.meaning = meaning_of(declaration.sheets);
            for (std::size_t i = 0; i < declaration.sheets.size(); ++i)
                by_name[declaration.sheets[i].name].push_back({&declaration, i});
        }
    }
    for (const auto& [name, versions] : by_name)
        add_stored_table(versions);
}

void StoredRun::add_stored_table(const std::vector<Version>& versions) {
    std::vector<const Sheet*> sheets;
    sheets.reserve(versions.size());
    for (const Version& version : versions)
        sheets.push_back(&version.of->sheets[version.index]);
    const Columns columns(sheets);
    for (const auto& clash : columns.clashes())
        add_note(clash, Lack::nothing);

    const auto rows_of = [=, this](std::size_t rank) {
        const auto& fields = columns.sheet().fields;
        std::vector<Sheet::Row> rows;
        for (const Declared& declared : declared_[rank])
            for (std::size_t i = 0; i < versions.size(); ++i) {
                if (versions[i].of != declared.as)
                    continue;
                const std::size_t first = rows.size();
                decoder(ranks_[rank]).add_rows(*declared.rows, versions[i].index, rows);
                for (auto& row : std::span(rows).subspan(first))
                    columns.widen(i, row);
            }
        if (rows.size() > 1 && std::any_of(fields.begin() + 1, fields.end(),
                                           [](const Field& each) { return is_key(each.rule); }))
            combine(rows, columns.sheet());
        return rows;
    };
    // A histogram has many rows for each stored one. Other tables stay whole, for analyses to
    // amend.
    const bool may_spill = versions.front().index > 0;
    add_table(columns.sheet(), [=, this](Sheet& sheet) {
        constexpr std::size_t ranks_in_part = 512;
        const bool spills = may_spill && sheet.spill;
        const std::size_t step = spills ? ranks_in_part : ranks_.size();
        const std::string task = "reading " + sheet.name;
        Progress progress(task);
        for (std::size_t first = 0; first < ranks_.size(); first += step) {
            progress.show(static_cast<double>(first) / static_cast<double>(ranks_.size()));
            std::vector<std::vector<Sheet::Row>> by_rank(std::min(step, ranks_.size() - first));
            in_parallel(task, by_rank.size(),
                        [&](std::size_t i) { by_rank[i] = rows_of(first + i); });
            std::size_t count = 0;
            for (const auto& rows : by_rank)
                count += rows.size();
            if (spills && count > 0 && !sheet.rows.empty()) {
                sheet.spill(sheet);
                sheet.rows.clear();
            }
            sheet.rows.reserve(count);
            for (auto& rows : by_rank)
                std::ranges::move(std::exchange(rows, {}), std::back_inserter(sheet.rows));
        }
    });
}

} // namespace mpitap::store
