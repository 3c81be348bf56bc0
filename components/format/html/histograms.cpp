#include "views.hpp"

namespace mpitap::html {

void add_histogram(Page& page, const Sheet& buckets) {
    const auto from =
        std::find_if(buckets.fields.begin(), buckets.fields.end(),
                     [](const Field& field) { return field.name == "from_" + field.unit; });
    if (from == buckets.fields.end() || buckets.rows.empty())
        return;
    const auto below = buckets.find("below_" + from->unit), count = buckets.find("count"),
               function = buckets.find("function");
    if (!below || !count)
        return;

    // The buckets of unlike figures are never added up.
    std::vector<std::size_t> keys;
    for (std::size_t i = 0; i < buckets.fields.size(); ++i)
        if (buckets.fields[i].rule == Rule::meaning || i == function)
            keys.push_back(i);
    Exhibit view{{.name = "histogram " + buckets.name, .help = buckets.help}};
    for (const std::size_t key : keys)
        view.sheet.fields.push_back({buckets.fields[key].name});
    view.facts = {{"keys", std::ssize(keys)},
                  {"may_be_summed", keys.size() == (function ? 1U : 0U)}};
    view.sheet.fields.insert(view.sheet.fields.end(),
                             {{.name = "from", .unit = from->unit}, {"below"}, {"count"}});
    keys.insert(keys.end(), {buckets.at(from->name), *below});

    std::map<Sheet::Row, Value> sums;
    Sheet::Row key(keys.size());
    for (const auto& row : buckets.rows) {
        for (std::size_t i = 0; i < keys.size(); ++i)
            key[i] = row[keys[i]];
        add_to(sums[key], row[*count]);
    }
    for (const auto& [cells, sum] : sums)
        view.sheet.rows.emplace_back(cells).push_back(sum);
    page.views.push_back(std::move(view));
}

} // namespace mpitap::html
