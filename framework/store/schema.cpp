#include "framework/store/schema.hpp"

#include <mpitap/printed.hpp>

#include <charconv>
#include <stdexcept>

namespace mpitap::store {
namespace {

[[noreturn]] void damaged() {
    throw std::runtime_error("a table's declaration is damaged");
}

std::string_view take(std::string_view& fields) {
    const std::size_t end = fields.find('\0');
    if (end == std::string_view::npos)
        damaged();
    const std::string_view field = fields.substr(0, end);
    fields.remove_prefix(end + 1);
    return field;
}

std::size_t size_of(Cell cell) {
    switch (cell) {
    case Cell::realm:
        return 0;
    case Cell::boolean:
    case Cell::word:
        return 1;
    case Cell::int32:
    case Cell::text:
    case Cell::site:
    case Cell::function:
    case Cell::label:
        return sizeof(std::int32_t);
    case Cell::int64:
    case Cell::real:
    case Cell::duration:
    case Cell::call_time:
    case Cell::instant:
    case Cell::numbers:
        return sizeof(std::int64_t);
    case Cell::printed:
        return sizeof(Printed);
    case Cell::mean:
        return sizeof(Mean);
    case Cell::size_histogram:
    case Cell::time_histogram:
        return sizeof(SizeHistogram);
    }
    damaged();
}

} // namespace

std::string encode(const Table& table) {
    std::string result;
    const auto put = [&](std::string_view field) { result.append(field).push_back('\0'); };
    put(table.name);
    put(table.help);
    put(table.vacant_if_zero);
    for (const Column& column : table.columns) {
        put(column.name);
        put(std::string{static_cast<char>(column.cell), static_cast<char>(column.rule)} +
            std::to_string(column.offset));
        put(column.unit);
        put(column.help);
        put(column.words);
    }
    return result;
}

Schema::Schema(std::string_view bytes)
    : name(take(bytes)), help(take(bytes)), vacant_if_zero(take(bytes)) {
    while (!bytes.empty()) {
        Column column{.name = take(bytes)};
        const std::string_view shape = take(bytes);
        std::uint32_t offset = 0;
        if (shape.size() < 3 || !std::string_view("km+<>?").contains(shape[1]) ||
            std::from_chars(shape.begin() + 2, shape.end(), offset).ec != std::errc{})
            damaged();
        column.cell = static_cast<Cell>(shape[0]);
        column.rule = static_cast<Rule>(shape[1]);
        column.offset = offset;
        column.unit = take(bytes);
        column.help = take(bytes);
        column.words = take(bytes);
        row_size = std::max(row_size, column.offset + size_of(column.cell));
        columns.push_back(column);
    }
}

} // namespace mpitap::store
