#include "framework/cli/arrangement.hpp"

namespace mpitap::cli {
namespace {

/// Starts the name of a column that holds the least of a text, where its twin holds the greatest.
constexpr std::string_view least = "least ";

std::size_t column_for(std::string_view option, const Sheet& sheet, const std::string& name) {
    if (const auto column = sheet.find(name))
        return *column;
    params::Words names;
    for (const Field& field : sheet.fields)
        names.push_back(field.name);
    throw std::invalid_argument(std::string(option) + ": " + sheet.name + " has no column " +
                                params::quote(name) + " (it has: " + params::join(names) + ")" +
                                params::suggestion(name, names));
}

void add_column(Sheet& sheet, Field field, auto cell_of) {
    sheet.fields.push_back(std::move(field));
    for (auto& row : sheet.rows)
        row.push_back(cell_of(row));
}

/// A group's text is shown only if all its rows agree.
void drop_twins(Sheet& sheet) {
    for (std::size_t twin = sheet.fields.size(); twin-- > 0;) {
        if (!sheet.fields[twin].name.starts_with(least))
            continue;
        const std::size_t original = sheet.at(sheet.fields[twin].name.substr(least.size()));
        const auto position = static_cast<std::ptrdiff_t>(twin);
        for (auto& row : sheet.rows) {
            if (row[original] != row[twin])
                row[original] = std::string_view("(several)");
            row.erase(row.begin() + position);
        }
        sheet.fields.erase(sheet.fields.begin() + position);
    }
}

} // namespace

void Arrangement::add(Sheet part) {
    if (!options_.group_by.empty())
        prepare_to_group(part);
    if (sheet_.fields.empty()) {
        sheet_ = std::move(part);
        compact_at_ = 2 * sheet_.rows.size();
        return;
    }
    // Compacting may have moved columns and dropped keys.
    std::vector<std::size_t> columns;
    columns.reserve(sheet_.fields.size());
    for (const Field& field : sheet_.fields)
        columns.push_back(part.at(field.name));
    for (const auto& row : part.rows) {
        auto& copy = sheet_.rows.emplace_back();
        copy.reserve(columns.size());
        for (const std::size_t column : columns)
            copy.push_back(row[column]);
    }
    if (sheet_.rows.size() > compact_at_)
        compact();
}

void Arrangement::prepare_to_group(Sheet& part) const {
    for (const std::string& key : options_.group_by)
        column_for("--group-by", part, key);
    for (std::size_t i = 0, count = part.fields.size(); i < count; ++i)
        if (Field& field = part.fields[i]; field.type == Field::Type::text && !is_key(field.rule) &&
                                           !params::contains(options_.group_by, field.name)) {
            field.rule = Rule::max;
            add_column(part, {std::string(least) + field.name, field.type, Rule::min},
                       [i](const Sheet::Row& row) { return row[i]; });
        }
    if (!part.find("rank") && !part.find("rows"))
        add_column(part, {"rows", Field::Type::integer, Rule::sum, "", "How many were combined"},
                   [](const Sheet::Row&) { return std::int64_t{1}; });
}

void Arrangement::compact() {
    if (auto keys = options_.group_by; !keys.empty()) {
        // The ranks are counted at the end.
        if (sheet_.find("rank") && !params::contains(keys, "rank"))
            keys.emplace_back("rank");
        sheet_ = run_.group(sheet_, keys);
    } else if (options_.top > 0) {
        sort_and_cut();
    }
    compact_at_ = 2 * sheet_.rows.size();
}

void Arrangement::sort_and_cut() {
    struct Order {
        std::size_t column;
        bool descending;
    };
    std::vector<Order> orders;
    for (const std::string& name : options_.sort_by) {
        const std::size_t column = column_for("--sort", sheet_, name);
        const Field& field = sheet_.fields[column];
        orders.push_back({column, field.type != Field::Type::text && !is_key(field.rule)});
    }
    std::ranges::stable_sort(sheet_.rows, [&](const auto& a, const auto& b) {
        for (const auto& [column, descending] : orders) {
            const Value &one = a[column], &other = b[column];
            if (known(one) != known(other))
                return known(one);
            if (one != other)
                return descending ? other < one : one < other;
        }
        return false;
    });
    if (options_.top > 0)
        sheet_.rows.resize(std::min(sheet_.rows.size(), static_cast<std::size_t>(options_.top)));
}

Sheet Arrangement::finish() {
    if (!options_.group_by.empty()) {
        sheet_ = run_.group(sheet_, options_.group_by);
        drop_twins(sheet_);
    }
    sort_and_cut();
    return std::move(sheet_);
}

} // namespace mpitap::cli
