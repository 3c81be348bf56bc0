#include "framework/store/read/combine.hpp"

namespace mpitap::store {
namespace {

Value sum(const Value& a, const Value& b) {
    std::int64_t total = 0;
    if (std::holds_alternative<std::int64_t>(a) && std::holds_alternative<std::int64_t>(b) &&
        !__builtin_add_overflow(integer(a), integer(b), &total))
        return total;
    return number(a) + number(b);
}

void merge(Value& into, const Value& other, Rule rule) {
    if (is_key(rule) || !known(other))
        return;
    if (!known(into))
        into = other;
    else if (rule == Rule::sum)
        into = sum(into, other);
    else
        into = rule == Rule::min ? std::min(into, other) : std::max(into, other);
}

} // namespace

void combine(Sheet& sheet) {
    std::vector<std::size_t> keys;
    for (std::size_t i = 0; i < sheet.fields.size(); ++i)
        if (is_key(sheet.fields[i].rule))
            keys.push_back(i);
    const auto before = [&](const Sheet::Row& a, const Sheet::Row& b) {
        for (const std::size_t key : keys)
            if (a[key] != b[key])
                return a[key] < b[key];
        return false;
    };
    std::stable_sort(sheet.rows.begin(), sheet.rows.end(), before);

    std::vector<Sheet::Row> merged;
    for (auto& row : sheet.rows) {
        if (merged.empty() || before(merged.back(), row)) {
            merged.push_back(std::move(row));
            continue;
        }
        for (std::size_t i = 0; i < row.size(); ++i)
            merge(merged.back()[i], row[i], sheet.fields[i].rule);
    }
    sheet.rows = std::move(merged);
}

Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) {
    Sheet result{sheet.name, sheet.help};
    std::vector<std::size_t> kept;
    for (const auto& key : keys) {
        kept.push_back(sheet.at(key));
        result.fields.emplace_back(sheet.fields[kept.back()]).rule = Rule::key;
    }
    for (std::size_t i = 0; i < sheet.fields.size(); ++i)
        if (sheet.fields[i].rule != Rule::key && !result.find(sheet.fields[i].name)) {
            kept.push_back(i);
            result.fields.push_back(sheet.fields[i]);
        }
    for (const auto& row : sheet.rows) {
        auto& copy = result.rows.emplace_back();
        copy.reserve(kept.size());
        for (const std::size_t i : kept)
            copy.push_back(row[i]);
    }
    combine(result);
    return result;
}

} // namespace mpitap::store
