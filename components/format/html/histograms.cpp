#include "histograms.hpp"

#include "views.hpp"

namespace mpitap::html {

std::optional<Buckets> Buckets::of(const Sheet& columns) {
    const auto from = std::ranges::find_if(
        columns.fields, [](const Field& field) { return field.name == "from_" + field.unit; });
    if (from == columns.fields.end())
        return std::nullopt;
    const auto below = columns.find("below_" + from->unit), count = columns.find("count");
    if (!below || !count)
        return std::nullopt;

    Buckets buckets;
    buckets.count_ = *count;
    // The buckets of unlike figures are never added up.
    for (std::size_t i = 0; i < columns.fields.size(); ++i)
        if (const Field& field = columns.fields[i];
            field.rule == Rule::meaning || field.name == "function" || field.name == "site")
            buckets.keys_.push_back(i);
    buckets.keys_.insert(buckets.keys_.end(), {columns.at(from->name), *below});
    buckets.columns_ = {columns.name, columns.help};
    for (const std::size_t key : buckets.keys_)
        buckets.columns_.fields.push_back(columns.fields[key]);
    buckets.columns_.fields.push_back(columns.fields[*count]);
    return buckets;
}

std::size_t Buckets::Hash::operator()(const Sheet::Row& key) const {
    std::size_t mixed = 0;
    for (const Value& cell : key)
        mixed = 31 * mixed + std::hash<Value>{}(cell);
    return mixed;
}

void Buckets::add(const Sheet& part) {
    Sheet::Row key(keys_.size());
    for (const auto& row : part.rows) {
        for (std::size_t i = 0; i < keys_.size(); ++i)
            key[i] = row[keys_[i]];
        add_to(sums_[key], row[count_]);
    }
}

Sheet Buckets::sums() const {
    Sheet sheet = columns_;
    for (const auto& [key, sum] : sums_)
        sheet.rows.emplace_back(key).push_back(sum);
    std::ranges::sort(sheet.rows);
    return sheet;
}

void add_histogram(Page& page, const Sheet& sums) {
    if (sums.rows.empty())
        return;
    const std::size_t count = sums.fields.size() - 1, from = count - 2;
    std::vector<std::size_t> keys;
    Exhibit view{{.name = "histogram " + sums.name, .help = sums.help}};
    for (std::size_t i = 0; i < from; ++i)
        if (sums.fields[i].rule == Rule::meaning || sums.fields[i].name == "function")
            view.sheet.fields.push_back({sums.fields[keys.emplace_back(i)].name});
    view.facts = {{"keys", std::ssize(keys)},
                  {"may_be_summed", keys.size() == (sums.find("function") ? 1U : 0U)}};
    view.sheet.fields.insert(
        view.sheet.fields.end(),
        {{.name = "from", .unit = sums.fields[from].unit}, {"below"}, {"count"}});
    keys.insert(keys.end(), {from, from + 1});

    std::map<Sheet::Row, Value> over_sites;
    for (const auto& row : sums.rows) {
        Sheet::Row key;
        for (const std::size_t i : keys)
            key.push_back(row[i]);
        add_to(over_sites[key], row[count]);
    }
    for (const auto& [cells, sum] : over_sites)
        view.sheet.rows.emplace_back(cells).push_back(sum);
    page.views.push_back(std::move(view));
}

} // namespace mpitap::html
