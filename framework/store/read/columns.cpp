#include "framework/store/read/columns.hpp"

#include <fmt/format.h>

#include <map>

namespace mpitap::store {
namespace {

using Meaning = std::array<std::string_view, 3>;

Meaning meaning_of(const Field& field) {
    return {name_of(field.type), field.unit.empty() ? "unitless" : std::string_view(field.unit),
            name_of(field.rule)};
}

} // namespace

std::string_view name_of(Field::Type type) {
    return nth_word("bool,integer,real,text", static_cast<std::size_t>(type));
}

std::string_view name_of(Rule rule) {
    return is_key(rule)        ? "key"
           : rule == Rule::sum ? "sum"
           : rule == Rule::min ? "min"
           : rule == Rule::max ? "max"
                               : "rule";
}

Columns::Columns(std::span<const Sheet* const> versions)
    : sheet_{versions.front()->name, versions.front()->help} {
    auto& all = sheet_.fields;
    for (const Sheet* version : versions) {
        auto& places = places_.emplace_back();
        for (const Field& field : version->fields) {
            const auto same = std::ranges::find_if(all, [&](const Field& other) {
                return other.name == field.name && meaning_of(other) == meaning_of(field);
            });
            places.push_back(static_cast<std::size_t>(same - all.begin()));
            if (same == all.end())
                all.push_back(field);
        }
    }
    for (const auto& places : places_)
        is_whole_.push_back(places.size() == all.size() && std::ranges::is_sorted(places));
    rename_clashes();
}

void Columns::rename_clashes() {
    std::map<std::string, std::vector<Field*>> by_name;
    for (Field& field : sheet_.fields)
        by_name[field.name].push_back(&field);
    for (const auto& [name, fields] : by_name) {
        if (fields.size() == 1)
            continue;
        for (std::size_t part = 0; part < std::tuple_size_v<Meaning>; ++part) {
            const auto differ = [&](const Field* a, const Field* b) {
                return meaning_of(*a)[part] != meaning_of(*b)[part];
            };
            if (std::ranges::adjacent_find(fields, differ) != fields.end())
                for (Field* field : fields)
                    field->name.append(":").append(meaning_of(*field)[part]);
        }
        std::vector<std::string_view> names;
        for (const Field* field : fields)
            names.emplace_back(field->name);
        std::ranges::sort(names);
        clashes_.push_back(fmt::format("column {} of {} has several meanings, kept apart as {}",
                                       name, sheet_.name, fmt::join(names, " and ")));
    }
}

void Columns::widen(std::size_t version, Sheet::Row& row) const {
    if (is_whole_[version])
        return;
    Sheet::Row wide(sheet_.fields.size());
    for (std::size_t i = 0; i < row.size(); ++i)
        wide[places_[version][i]] = row[i];
    row = std::move(wide);
}

} // namespace mpitap::store
