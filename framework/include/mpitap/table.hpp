/// @file
/// Declaring tables. A row is a plain struct that lives in the run's mapped file; its declaration
/// is saved beside it, so every command reads it with no code for the module that wrote it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

namespace mpitap {

/// In a 64-bit cell, reads as unknown. It loses every `max`.
inline constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();
/// The same for a 32-bit cell.
inline constexpr std::int32_t unknown32 = std::numeric_limits<std::int32_t>::min();

// References to other records of the run. Zero reads as unknown.

/// From Host::text().
enum class Text : std::uint32_t {};
/// Reads as `file:line`.
enum class SiteId : std::uint32_t {};
/// A communicator's or window's name, or where it was made.
enum class Label : std::uint32_t {};

/// A length of time in clock ticks. Reads as seconds.
struct Duration {
    std::int64_t ticks = 0;
};

/// Time spent in calls at the row's `site`. On reading, a call still under way there is added.
struct CallTime {
    std::int64_t ticks = 0;
};

/// A clock reading. Reads as seconds since the job's first event.
struct Instant {
    std::int64_t ticks = unknown;
};

/// Reads as the mean of the added values.
struct Mean {
    std::int64_t sum = 0;
    std::int64_t count = 0;

    /// Counts one more.
    void add(std::int64_t value) {
        sum += value;
        ++count;
    }
};

/// Counts by powers of two: bucket 0 is below 2^Shift, and the last has no upper bound. Reads as
/// a table of its own, named after the column, with the row's keys and one row for each bucket.
template <int Shift>
class Histogram {
public:
    static constexpr int shift = Shift;
    using Buckets = std::array<std::int64_t, 32>;

    /// Counts the value before, and holds this one back. A store whose address waits for the
    /// clock stalls the processor for longer than all the rest of a wrapper takes.
    void add(std::int64_t value) {
        ++slots_[held_back_];
        const std::uint64_t quadrupled =
            static_cast<std::uint64_t>(value) << std::max(2 - Shift, 0) >> std::max(Shift - 2, 0);
        held_back_ = std::min(63U ^ static_cast<unsigned>(__builtin_clzll(quadrupled | 2)), 32U);
    }

    /// The counts, with the value that was held back.
    Buckets buckets() const {
        Buckets counts{};
        for (std::size_t i = 0; i < counts.size(); ++i)
            counts[i] = static_cast<std::int64_t>(slots_[i + 1] + (held_back_ == i + 1 ? 1 : 0));
        return counts;
    }

private:
    std::uint64_t held_back_ = 0; ///< A slot. Slot 0 stands for nothing, and slot 1 for bucket 0.
    std::array<std::uint64_t, 33> slots_{};
};
using SizeHistogram = Histogram<0>; ///< Of bytes.
using TimeHistogram = Histogram<5>; ///< Of ticks.

/// The first `count` 64-bit numbers of a record. Reads as text with spaces between.
struct Numbers {
    std::uint32_t record = 0;
    std::uint32_t count = 0;
};

/// The word for an enum's value, out of its comma-separated `words_of`. Empty if there is none.
constexpr std::string_view nth_word(std::string_view words, std::size_t index) {
    for (; index > 0 && !words.empty(); --index)
        words.remove_prefix(std::min(words.find(','), words.size() - 1) + 1);
    return words.substr(0, words.find(','));
}

/// By the enum's `words_of`.
template <class Enum>
constexpr std::string_view word_of(Enum value) {
    return nth_word(words_of(value), static_cast<std::size_t>(value));
}

/// What a figure rests on.
enum class Basis : std::uint8_t { unavailable, derived, measured };
/// Its values in a table, in order.
constexpr std::string_view words_of(Basis /*tag*/) {
    return "unavailable,derived,measured";
}

/// How a cell is stored. The letters are part of the run format.
enum class Cell : char {
    int64 = 'l',
    int32 = 'i',
    real = 'r', ///< NaN reads as unknown.
    boolean = 'b',
    word = 'w', ///< A one-byte enum, for which `words_of(value)` gives the words.
    text = 't',
    site = 's',
    function = 'f', ///< The MPI function called at a SiteId.
    label = 'a',
    realm = 'e', ///< The rank's realm, which takes no room in the row.
    duration = 'd',
    call_time = 'c',
    instant = 'n',
    mean = 'm',
    numbers = 'u',
    printed = 'p', ///< See mpitap/printed.hpp.
    size_histogram = 'S',
    time_histogram = 'T',
};

/// How the values of rows with equal keys combine. A table without keys keeps its rows apart.
enum class Rule : char {
    key = 'k',
    /// A key that says what the figures are, such as a variable's name or unit. Grouping never
    /// drops it, so that unlike figures are never added.
    meaning = 'm',
    sum = '+',
    min = '<',
    max = '>',
    of_row = '?', ///< As the row's `rule` column says, which is a RowRule.
};

/// Whether a column with this rule tells rows apart.
constexpr bool is_key(Rule rule) {
    return rule == Rule::key || rule == Rule::meaning;
}

/// How one row's Rule::of_row cells combine.
enum class RowRule : std::uint8_t { sum, min, max };
/// Its values in a table, in order.
constexpr std::string_view words_of(RowRule /*tag*/) {
    return "sum,min,max";
}

/// One member of a row. MPITAP_COLUMN makes it.
struct Column {
    std::string_view name{};
    Cell cell = Cell::int64;
    Rule rule = Rule::key;
    std::string_view unit{};
    std::string_view help{};
    std::size_t offset = 0;
    std::string_view words{};
};

/// Every table gets `rank` as its first column on reading.
struct Table {
    std::string_view name{}; ///< `<component>.<name>`
    std::string_view help{};
    std::span<const Column> columns{};
    /// A row whose cell in this column is zero is not shown: it is unused, or free for reuse.
    std::string_view vacant_if_zero{};
};

namespace detail {
template <class T>
struct CellOf;
template <Cell Value>
using Is = std::integral_constant<Cell, Value>;
// clang-format off
template <> struct CellOf<std::int64_t> : Is<Cell::int64> {};
template <> struct CellOf<std::int32_t> : Is<Cell::int32> {};
template <> struct CellOf<double> : Is<Cell::real> {};
template <> struct CellOf<bool> : Is<Cell::boolean> {};
template <> struct CellOf<Text> : Is<Cell::text> {};
template <> struct CellOf<SiteId> : Is<Cell::site> {};
template <> struct CellOf<Label> : Is<Cell::label> {};
template <> struct CellOf<Duration> : Is<Cell::duration> {};
template <> struct CellOf<CallTime> : Is<Cell::call_time> {};
template <> struct CellOf<Instant> : Is<Cell::instant> {};
template <> struct CellOf<Mean> : Is<Cell::mean> {};
template <> struct CellOf<Numbers> : Is<Cell::numbers> {};
template <> struct CellOf<SizeHistogram> : Is<Cell::size_histogram> {};
template <> struct CellOf<TimeHistogram> : Is<Cell::time_histogram> {};
// clang-format on

template <class T>
constexpr Column column(std::string_view name, std::size_t offset, Rule rule, std::string_view unit,
                        std::string_view help) {
    if constexpr (std::is_enum_v<T> && sizeof(T) == 1)
        return {name, Cell::word, rule, unit, help, offset, words_of(T{})};
    else
        return {name, CellOf<T>::value, rule, unit, help, offset};
}
} // namespace detail

/// For a row on its way to a file, or valgrind would report the write() in the user's program.
template <class Row>
void clear_padding([[maybe_unused]] Row& row) {
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&row);
#endif
}

/// A `function` column that follows from a `site` column.
constexpr Column function_at(Column site) {
    return {"function", Cell::function, site.rule, "", "The MPI function", site.offset};
}

/// Ranks are of one realm if their tables have the same columns, and their tables named
/// `<component>.catalog` the same keys.
inline constexpr Column realm_column{"realm", Cell::realm, Rule::key, "",
                                     "Shared by the ranks that offer the same figures"};

} // namespace mpitap

/// The column for `Row::member`, which gives it its name and type.
#define MPITAP_COLUMN(Row, member, rule, unit, help)                                               \
    ::mpitap::detail::column<decltype(Row::member)>(#member, offsetof(Row, member),                \
                                                    ::mpitap::Rule::rule, unit, help)
