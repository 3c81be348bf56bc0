/// @file
/// A cell that holds printf's arguments raw, and reads as the formatted text.
#pragma once

#include <mpitap/table.hpp>

#include <optional>

namespace mpitap {

/// A note holds only the `arguments`, and has the format as its column's `words`.
struct Printed {
    static constexpr std::size_t most_arguments = 12;

    Text format{};
    /// Four bytes for each int and eight for each other number, in order; then the strings, each
    /// ending in NUL. A string that did not fit ends in "...".
    std::array<char, 156> arguments{};
};

template <>
struct detail::CellOf<Printed> : detail::Is<Cell::printed> {};

/// One `%` conversion of a format.
struct Conversion {
    /// The argument that it consumes.
    enum class Takes : std::uint8_t { nothing, integer, wide_integer, real, long_real, string };

    std::string_view before; ///< The plain text since the last conversion.
    std::string_view flags;
    std::string_view width;     ///< Digits, `*` or empty.
    std::string_view precision; ///< The same, after its `.`.
    std::string_view length;
    char letter; ///< NUL at the format's end.

    /// Takes the next off the front of `format`.
    static Conversion next(std::string_view& format) {
        const auto take = [&](std::size_t count) {
            const std::string_view taken = format.substr(0, count);
            format.remove_prefix(taken.size());
            return taken;
        };
        Conversion found{};
        found.before = take(format.find('%'));
        take(1);
        found.flags = take(format.find_first_not_of("-+ #0'"));
        found.width = take(format.find_first_not_of("0123456789*"));
        found.precision =
            take(format.starts_with('.') ? format.find_first_not_of(".0123456789*") : 0);
        found.length = take(format.find_first_not_of("hlLqjzt"));
        found.letter = format.empty() ? '\0' : take(1).front();
        return found;
    }

    /// Its bytes among the numbers in Printed::arguments.
    static constexpr std::size_t size_of(Takes takes) {
        return takes == Takes::nothing || takes == Takes::string ? 0
               : takes == Takes::integer                         ? 4
                                                                 : 8;
    }

    /// Nothing for a conversion that cannot be put off, such as `%n`, `%m`, `%ls` or `%1$d`.
    std::optional<Takes> takes() const {
        const auto among = [&](std::string_view letters) {
            return letters.find(letter) != std::string_view::npos;
        };
        if (letter == '\0' || letter == '%')
            return Takes::nothing;
        if (among("diouxX"))
            return length.empty() || length.front() == 'h' ? Takes::integer : Takes::wide_integer;
        if (among("aAeEfFgG"))
            return length == "L" ? Takes::long_real : Takes::real;
        if (among("csp") && length.empty())
            return letter == 'c'   ? Takes::integer
                   : letter == 's' ? Takes::string
                                   : Takes::wide_integer;
        return std::nullopt;
    }
};

} // namespace mpitap
