#include "framework/store/read/decode.hpp"

#include "framework/store/read/printed.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace mpitap::store {
namespace {

using Type = Field::Type;

bool is_histogram(const Column& column) {
    return column.cell == Cell::size_histogram || column.cell == Cell::time_histogram;
}

const Column* nth_histogram(const Schema& schema, std::size_t n) {
    for (const Column& column : schema.columns)
        if (is_histogram(column) && --n == 0)
            return &column;
    return nullptr;
}

Type type_of(Cell cell) {
    switch (cell) {
    case Cell::int64:
    case Cell::int32:
    case Cell::size_histogram:
        return Type::integer;
    case Cell::boolean:
        return Type::boolean;
    case Cell::real:
    case Cell::duration:
    case Cell::call_time:
    case Cell::instant:
    case Cell::mean:
    case Cell::time_histogram:
        return Type::real;
    default:
        return Type::text;
    }
}

/// Ranks measure their clock's rate separately; rounding lets their buckets share bounds.
double two_digits(double value) {
    std::array<char, 32> digits{};
    const auto end =
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific, 1);
    std::from_chars(digits.begin(), end.ptr, value);
    return value;
}

bool vacant(const Value& value) {
    return !known(value) || value == Value(std::int64_t{0}) || value == Value(false);
}

} // namespace

Field field_of(const Column& column) {
    return {std::string(column.name), type_of(column.cell), column.rule, std::string(column.unit),
            std::string(column.help)};
}

std::vector<Sheet> sheets_of(std::string_view name, std::string_view help,
                             std::span<const Column> columns) {
    std::vector<Field> keys{{"rank", Type::integer, Rule::key, "", "Rank in the job's world"}};
    std::vector<Sheet> sheets{{std::string(name), std::string(help), keys}};
    for (const Column& column : columns)
        if (!is_histogram(column)) {
            sheets.front().fields.push_back(field_of(column));
            if (is_key(column.rule))
                keys.push_back(field_of(column));
        }
    for (const Column& column : columns)
        if (is_histogram(column)) {
            const Field bound = field_of(column);
            auto& fields = sheets
                               .emplace_back(Sheet{
                                   fmt::format("{}.{}", name.substr(0, name.find('.')), bound.name),
                                   bound.help, keys})
                               .fields;
            fields.push_back({"from_" + bound.unit, bound.type, Rule::key, bound.unit,
                              "The bucket's lower bound"});
            fields.push_back({"below_" + bound.unit, bound.type, Rule::key, bound.unit,
                              "Its upper bound, which the last bucket lacks"});
            fields.push_back({"count", Type::integer, Rule::sum, "", "How many fell into it"});
        }
    return sheets;
}

void Decoder::add_rows(const RankFile::Rows& table, std::size_t index,
                       std::vector<Sheet::Row>& rows) const {
    const Schema& schema = table.schema;
    const Column* histogram = index == 0 ? nullptr : nth_histogram(schema, index);
    const Column* vacancy = nullptr;
    std::vector<const Column*> shown;
    for (const Column& column : schema.columns) {
        if (column.name == schema.vacant_if_zero)
            vacancy = &column;
        if (!is_histogram(column) && (histogram == nullptr || is_key(column.rule)))
            shown.push_back(&column);
    }
    for (const char* row : table.rows) {
        if (vacancy != nullptr && vacant(cell(*vacancy, row, schema)))
            continue;
        Sheet::Row values;
        values.reserve(shown.size() + 1);
        values.emplace_back(std::int64_t{rank_.header().rank});
        for (const Column* column : shown)
            values.push_back(cell(*column, row, schema));
        if (histogram != nullptr)
            add_buckets(*histogram, row, values, rows);
        else
            rows.push_back(std::move(values));
    }
}

void Decoder::add_buckets(const Column& histogram, const char* row, const Sheet::Row& keys,
                          std::vector<Sheet::Row>& rows) const {
    const auto buckets = load<SizeHistogram>(row + histogram.offset).buckets();
    const auto lower_bound = [&](std::size_t bucket) -> Value {
        const std::int64_t steps = (std::int64_t{1} << bucket) / 2;
        if (bucket == buckets.size())
            return {};
        if (histogram.cell == Cell::size_histogram)
            return steps;
        return two_digits(file_.seconds(static_cast<double>(steps << TimeHistogram::shift)));
    };
    for (std::size_t i = 0; i < buckets.size(); ++i)
        if (buckets[i] != 0) {
            auto& values = rows.emplace_back();
            values.reserve(keys.size() + 3);
            values.assign_range(keys);
            values.insert(values.end(), {lower_bound(i), lower_bound(i + 1), buckets[i]});
        }
}

Value Decoder::cell(const Column& column, const char* row, const Schema& schema) const {
    const char* bytes = row + column.offset;
    switch (column.cell) {
    case Cell::int64: {
        const auto value = load<std::int64_t>(bytes);
        return value != unknown ? Value(value) : Value();
    }
    case Cell::int32: {
        const auto value = load<std::int32_t>(bytes);
        return value != unknown32 ? Value(std::int64_t{value}) : Value();
    }
    case Cell::real: {
        const auto value = load<double>(bytes);
        return std::isfinite(value) ? Value(value) : Value();
    }
    case Cell::boolean:
        return *bytes != 0;
    case Cell::word: {
        const std::string_view word = nth_word(column.words, static_cast<unsigned char>(*bytes));
        return !word.empty() ? Value(word) : Value();
    }
    case Cell::text:
        return text(load<Text>(bytes));
    case Cell::site:
        return site(load<SiteId>(bytes));
    case Cell::function:
        return function(load<SiteId>(bytes));
    case Cell::label:
        return label(load<Label>(bytes));
    case Cell::duration: {
        const auto ticks = load<std::int64_t>(bytes);
        return ticks != unknown ? Value(file_.seconds(static_cast<double>(ticks))) : Value();
    }
    case Cell::call_time: {
        auto ticks = static_cast<double>(load<std::int64_t>(bytes));
        for (const Column& other : schema.columns)
            if (other.cell == Cell::site && other.name == "site")
                ticks += file_.unfinished(load<SiteId>(row + other.offset));
        return file_.seconds(ticks);
    }
    case Cell::instant:
        return instant(load<std::int64_t>(bytes));
    case Cell::mean: {
        const auto mean = load<Mean>(bytes);
        return mean.count > 0
                   ? Value(static_cast<double>(mean.sum) / static_cast<double>(mean.count))
                   : Value();
    }
    case Cell::numbers:
        return numbers(load<Numbers>(bytes));
    case Cell::printed:
        return printed(bytes);
    case Cell::realm:
        return rank_.realm();
    case Cell::size_histogram:
    case Cell::time_histogram:
        break;
    }
    return {};
}

Value Decoder::text(Text id) const {
    const auto found = file_.text(id);
    return found ? Value(*found) : Value();
}

Value Decoder::site(SiteId id) const {
    const auto* found = sites_.find(file_, id);
    return found != nullptr ? Value(std::string_view(found->name)) : Value();
}

Value Decoder::function(SiteId id) const {
    return text(file_.record<SiteRecord>(id, RecordType::site).value_or(SiteRecord{}).function);
}

Value Decoder::instant(std::int64_t ticks) const {
    if (ticks == unknown)
        return {};
    const Anchor& first = rank_.header().first;
    const long double late_ns = static_cast<long double>(first.realtime_ns) - origin_ns_;
    return static_cast<double>(late_ns / 1e9) +
           file_.seconds(static_cast<double>(static_cast<long double>(ticks) - first.ticks));
}

Value Decoder::label(Label id) const {
    const auto label = file_.record<LabelRecord>(id, RecordType::label);
    if (!label)
        return {};
    if (label->name != Text{})
        return text(label->name);
    std::string name = fmt::format("{} at {}", mpitap::text(function(label->created_at)),
                                   mpitap::text(site(label->created_at)));
    if (label->ordinal != 1)
        name += fmt::format(" #{}{}", std::abs(std::int64_t{label->ordinal}),
                            label->ordinal < 0 ? " and later" : "");
    return run_.keep(name);
}

Value Decoder::printed(const char* cell) const {
    const auto stored = load<Printed>(cell);
    return run_.keep(print(file_.text(stored.format).value_or(""),
                           {stored.arguments.data(), stored.arguments.size()}));
}

Value Decoder::numbers(Numbers list) const {
    const auto bytes = file_.payload(list.record, RecordType::numbers);
    if (!bytes || bytes->size() / sizeof(std::int64_t) < list.count)
        return {};
    std::vector<std::int64_t> all(list.count);
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = load<std::int64_t>(bytes->data() + i * sizeof(std::int64_t));
    return run_.keep(fmt::format("{}", fmt::join(all, " ")));
}

} // namespace mpitap::store
