#include "framework/store/read/tables.hpp"

#include "framework/store/read/combine.hpp"

#include <ranges>
#include <utility>

namespace mpitap::store {

Sheet Tables::notes_sheet() {
    return {"run.notes",
            "What is missing from the run, and why",
            {{"note", Field::Type::text, Rule::key, "", "One sentence"},
             {"lacks", Field::Type::text, Rule::max, "",
              "What the records lack: ranks, rows, events, figures (perhaps, as a rank gave a "
              "warning) or nothing"}}};
}

Tables::Tables() {
    add_table(notes_sheet());
}

void Tables::add_table(Sheet sheet, std::function<void(Sheet&)> fill) {
    std::string name = sheet.name;
    tables_.emplace(std::move(name), Lazy{std::move(sheet), std::move(fill)});
}

void Tables::add_note(std::string sentence, Lack lack) {
    if (!noted_.emplace(sentence, lack).second)
        return;
    tables_.at("run.notes").sheet.rows.push_back({keep(sentence), word_of(lack)});
    notes_.push_back(std::move(sentence));
}

std::vector<std::string> Tables::table_names() {
    return {std::from_range, std::views::keys(tables_)};
}

const Sheet* Tables::columns(std::string_view name) const {
    const auto found = tables_.find(name);
    return found != tables_.end() ? &found->second.sheet : nullptr;
}

const Sheet* Tables::table(std::string_view name) {
    const auto found = tables_.find(name);
    if (found == tables_.end())
        return nullptr;
    if (const auto fill = std::exchange(found->second.fill, nullptr)) {
        fill(found->second.sheet);
        amend_(found->second.sheet);
    }
    return &found->second.sheet;
}

bool Tables::read_in_parts(std::string_view name,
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

Sheet Tables::group(const Sheet& sheet, const std::vector<std::string>& keys) {
    return store::group(sheet, keys);
}

std::string_view Tables::keep(std::string_view text) {
    const std::scoped_lock lock(kept_mutex_);
    return *kept_.emplace(text).first;
}

} // namespace mpitap::store
