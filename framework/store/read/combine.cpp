#include "framework/store/read/combine.hpp"

#include <unordered_map>
#include <utility>

namespace mpitap::store {
namespace {

Value sum(const Value& a, const Value& b) {
    std::int64_t total = 0;
    if (std::holds_alternative<std::int64_t>(a) && std::holds_alternative<std::int64_t>(b) &&
        !__builtin_add_overflow(integer(a), integer(b), &total))
        return total;
    return number(a) + number(b);
}

/// For each group, on how many ranks `column` is known.
std::vector<std::int64_t> count_ranks(const Sheet& sheet, std::span<const std::uint32_t> group_of,
                                      std::size_t groups, std::size_t column) {
    const std::size_t rank = sheet.at("rank");
    std::vector<std::pair<std::int64_t, std::uint32_t>> seen;
    for (std::size_t i = 0; i < group_of.size(); ++i)
        if (known(sheet.rows[i][column]))
            seen.emplace_back(integer(sheet.rows[i][rank]), group_of[i]);
    const auto by_rank = [](const auto& a, const auto& b) { return a.first < b.first; };
    if (!std::ranges::is_sorted(seen, by_rank))
        std::ranges::sort(seen, by_rank);
    std::vector<std::int64_t> counts(groups), last(groups, unknown);
    for (const auto& [member, group] : seen)
        counts[group] += std::exchange(last[group], member) != member ? 1 : 0;
    return counts;
}

void add_coverage(Sheet& result, const Sheet& sheet, std::span<const std::uint32_t> group_of,
                  const std::vector<bool>& has_gaps) {
    const auto add = [&](Field field, const std::vector<std::int64_t>& counts) {
        result.fields.push_back(std::move(field));
        for (std::size_t i = 0; i < counts.size(); ++i)
            result.rows[i].emplace_back(counts[i]);
    };
    const auto all = count_ranks(sheet, group_of, result.rows.size(), sheet.at("rank"));
    for (std::size_t column = 0; column < sheet.fields.size(); ++column) {
        const Field& field = sheet.fields[column];
        if (!has_gaps[column] || !is_summed(field))
            continue;
        const auto some = count_ranks(sheet, group_of, result.rows.size(), column);
        if (!std::equal(some.begin(), some.end(), all.begin(),
                        [](auto part, auto whole) { return part == 0 || part == whole; }))
            add({field.name + "_ranks", Field::Type::integer, Rule::max, "",
                 "How many of the ranks have " + field.name},
                some);
    }
    if (!result.find("ranks"))
        add({"ranks", Field::Type::integer, Rule::max, "", "How many ranks the row covers"}, all);
}

} // namespace

KeyOrder::KeyOrder(const std::vector<Field>& fields) {
    for (std::size_t i = 0; i < fields.size(); ++i)
        if (is_key(fields[i].rule))
            keys_.push_back(i);
}

Rule rule_of(const Sheet& sheet, const Sheet::Row& row, std::size_t column) {
    if (sheet.fields[column].rule != Rule::of_row)
        return sheet.fields[column].rule;
    const auto rule = sheet.find("rule");
    const std::string_view word = rule ? text(row[*rule]) : "";
    return word == word_of(RowRule::sum)   ? Rule::sum
           : word == word_of(RowRule::min) ? Rule::min
                                           : Rule::max;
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

void combine(std::vector<Sheet::Row>& rows, const Sheet& columns) {
    const KeyOrder before(columns.fields);
    std::ranges::stable_sort(rows, std::cref(before));

    if (rows.empty())
        return;
    auto last = rows.begin();
    for (auto& row : std::span(rows).subspan(1))
        if (before(*last, row))
            (++last)->swap(row);
        else
            for (std::size_t i = 0; i < row.size(); ++i)
                merge((*last)[i], row[i], rule_of(columns, row, i));
    rows.erase(last + 1, rows.end());
}

bool is_combined(const Sheet& sheet) {
    return std::ranges::adjacent_find(sheet.rows, std::not_fn(KeyOrder(sheet.fields))) ==
           sheet.rows.end();
}

Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) {
    Sheet result{sheet.name, sheet.help};
    std::vector<std::size_t> kept;
    const auto keep = [&](auto wanted) {
        for (std::size_t i = 0; i < sheet.fields.size(); ++i)
            if (wanted(sheet.fields[i].rule) && !std::ranges::contains(kept, i)) {
                kept.push_back(i);
                result.fields.push_back(sheet.fields[i]);
            }
    };
    for (const auto& key : keys) {
        kept.push_back(sheet.at(key));
        if (Field& field = result.fields.emplace_back(sheet.fields[kept.back()]);
            !is_key(field.rule))
            field.rule = Rule::key;
    }
    keep([](Rule rule) { return rule == Rule::meaning; });
    const std::size_t key_count = kept.size();
    keep([](Rule rule) { return !is_key(rule); });

    const auto by = std::span(kept).first(key_count);
    const auto hash = [by](const Sheet::Row* row) {
        std::size_t mixed = 0;
        for (const std::size_t i : by)
            mixed = (mixed ^ std::hash<Value>{}((*row)[i])) * 0x9e3779b97f4a7c15;
        return mixed ^ mixed >> 32;
    };
    const auto equal = [by](const Sheet::Row* a, const Sheet::Row* b) {
        return std::ranges::all_of(by, [&](std::size_t i) { return (*a)[i] == (*b)[i]; });
    };
    std::unordered_map<const Sheet::Row*, std::uint32_t, decltype(hash), decltype(equal)> groups(
        0, hash, equal);
    std::vector<std::uint32_t> group_of;
    group_of.reserve(sheet.rows.size());
    std::vector<bool> has_gaps(sheet.fields.size());
    for (const auto& row : sheet.rows) {
        const auto [found, is_new] = groups.try_emplace(&row, result.rows.size());
        group_of.push_back(found->second);
        if (is_new)
            for (auto& first = result.rows.emplace_back(); const std::size_t i : kept)
                first.push_back(row[i]);
        for (std::size_t i = key_count; i < kept.size(); ++i)
            if (!known(row[kept[i]]))
                has_gaps[kept[i]] = true;
            else if (!is_new)
                merge(result.rows[found->second][i], row[kept[i]], rule_of(sheet, row, kept[i]));
    }
    if (sheet.find("rank") && !result.find("rank"))
        add_coverage(result, sheet, group_of, has_gaps);
    const KeyOrder before(result.fields);
    std::ranges::sort(result.rows, std::cref(before));
    return result;
}

} // namespace mpitap::store
