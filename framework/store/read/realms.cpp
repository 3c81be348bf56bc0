// Realms: the ranks that offer the same tables and variables, with the same meaning.
#include "framework/store/files.hpp"
#include "framework/store/read/parallel.hpp"
#include "framework/store/read/stored_run.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::store {
namespace {

using Ranks = std::set<std::int64_t>;

/// The runtime declares its own tables as it comes to need them.
bool is_a_modules(std::string_view table) {
    return !table.starts_with("run.");
}

std::string words_in(const Value& value) {
    return std::holds_alternative<std::string_view>(value) || !known(value)
               ? std::string(text(value))
               : fmt::format("{}", number(value));
}

std::string_view component_of(std::string_view table) {
    return table.substr(0, table.find('.'));
}

} // namespace

void StoredRun::name_realms() {
    in_parallel("finding realms", ranks_.size(), [&](std::size_t index) {
        const Decoder cells = decoder(ranks_[index]);
        std::set<std::string> content;
        for (const auto& [declaration, table] : declared_[index]) {
            const Schema& schema = table->schema;
            if (is_a_modules(schema.name))
                content.insert(declaration->meaning);
            if (!schema.name.ends_with(".catalog"))
                continue;
            for (const char* row : table->rows) {
                std::string entry(schema.name);
                for (const Column& column : schema.columns)
                    if (is_key(column.rule))
                        entry += " " + words_in(cells.cell(column, row, schema));
                content.insert(std::move(entry));
            }
        }
        ranks_[index].set_realm(
            keep("realm-" + digest(fmt::format("{}", fmt::join(content, "\n"))).substr(0, 8)));
    });

    const auto differ = [](const Rank& a, const Rank& b) { return a.realm() != b.realm(); };
    if (std::ranges::adjacent_find(ranks_, differ) == ranks_.end())
        return;
    std::set<std::string_view> with_meanings;
    for (const auto& [schema, declaration] : declarations_)
        for (const Field& field : declaration.sheets.front().fields)
            if (field.rule == Rule::meaning &&
                !declaration.sheets.front().name.ends_with(".catalog"))
                with_meanings.insert(declaration.sheets.front().name);
    for (const std::string_view name : with_meanings)
        note_clashes(*table(name));
}

/// A name that means one thing on some ranks and another on others. One rank may well have two
/// variables of one name, as MPI tells them apart by class.
void StoredRun::note_clashes(const Sheet& sheet) {
    const auto name = sheet.find("name");
    if (!name)
        return;
    std::map<std::string_view, std::map<std::int64_t, std::set<std::string>>> meanings;
    for (const auto& row : sheet.rows) {
        std::vector<std::string> words;
        for (std::size_t i = 0; i < row.size(); ++i)
            if (sheet.fields[i].rule == Rule::meaning && i != *name && !words_in(row[i]).empty())
                words.push_back(words_in(row[i]));
        meanings[text(row[*name])][integer(row[0])].insert(fmt::to_string(fmt::join(words, " ")));
    }
    for (const auto& [variable, by_rank] : meanings) {
        std::map<std::set<std::string>, Ranks> holders;
        for (const auto& [rank, own] : by_rank)
            holders[own].insert(rank);
        std::vector<std::string> sides;
        sides.reserve(holders.size());
        for (const auto& [own, ranks] : holders)
            sides.push_back(
                fmt::format("{} on {}", fmt::join(own, " and "), wording::ranks(ranks)));
        if (sides.size() > 1)
            add_note(fmt::format("{} in {} has several meanings, which are kept apart: {}",
                                 variable, sheet.name, fmt::join(sides, "; ")),
                     Lack::nothing);
    }
}

void StoredRun::fill_realms(Sheet& sheet) {
    std::map<std::string_view, std::pair<std::size_t, Ranks>> realms;
    for (std::size_t i = 0; i < ranks_.size(); ++i)
        realms.try_emplace(ranks_[i].realm(), i, Ranks())
            .first->second.second.insert(ranks_[i].header().rank);
    for (const auto& [name, realm] : realms) {
        const auto& [first, members] = realm;
        std::set<std::string_view> modules;
        std::int64_t variables = 0;
        for (const auto& [declaration, table] : declared_[first]) {
            if (is_a_modules(table->schema.name))
                modules.insert(component_of(table->schema.name));
            if (table->schema.name.ends_with(".catalog"))
                variables += std::ssize(table->rows);
        }
        sheet.rows.push_back({name, std::int64_t{std::ssize(members)},
                              keep(wording::ranks(members)),
                              keep(fmt::format("{}", fmt::join(modules, " "))), variables});
    }
}

} // namespace mpitap::store
