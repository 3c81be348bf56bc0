/// @file
/// Figures as people read them, for analyses and formats.
#pragma once

#include <mpitap/report.hpp>

#include <cmath>
#include <cstdio>
#include <set>
#include <utility>

namespace mpitap::wording {

/// Three significant digits, in the largest of `units` that keeps the figure at 1 or more.
inline std::string scaled(double value, double step, std::span<const char* const> units) {
    std::size_t unit = 0;
    for (; std::abs(value) >= 999.5 && unit + 1 < units.size(); ++unit)
        value /= step;
    const double size = std::abs(value);
    const int decimals = unit == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    std::array<char, 400> buffer{};
    (void)std::snprintf(buffer.data(), buffer.size(), "%.*f %s", decimals, value, units[unit]);
    return buffer.data();
}

/// "1.66 ms"
inline std::string seconds(double value) {
    constexpr std::array units{"ns", "us", "ms", "s"};
    return value == 0 ? "0 s" : scaled(value * 1e9, 1000, units);
}

/// "6.25 KiB"
inline std::string bytes(double value) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    return scaled(value, 1024, units);
}

/// "38.2%", for 38.2
inline std::string percent(double value) {
    std::array<char, 400> buffer{};
    (void)std::snprintf(buffer.data(), buffer.size(), "%.1f%%", value);
    return buffer.data();
}

/// Unknown, rather than no text.
inline Value unless_empty(std::string_view text) {
    return text.empty() ? Value() : Value(text);
}

/// "1 rank", "2 ranks"
inline std::string count(std::size_t number, std::string_view noun) {
    return std::to_string(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

/// The same for a figure from a table, which in a mean of runs need not be whole.
inline std::string rounded_count(double number, std::string_view noun) {
    return count(static_cast<std::size_t>(std::llround(std::max(number, 0.0))), noun);
}

/// Puts the rows with the most in `column` first and keeps `count` of them. Returns the end of a
/// title, such as " (top 5 of 80)", which is empty if none were cut.
inline std::string keep_largest(Sheet& sheet, std::string_view column, std::size_t count) {
    const std::size_t index = sheet.at(column), all = sheet.rows.size();
    std::stable_sort(sheet.rows.begin(), sheet.rows.end(),
                     [&](const auto& a, const auto& b) { return b[index] < a[index]; });
    sheet.rows.resize(std::min(all, count));
    return all > count ? " (top " + std::to_string(count) + " of " + std::to_string(all) + ")" : "";
}

/// "rank 3", "ranks 0-2, 7"; cut short when there are many ranges.
inline std::string ranks(const std::set<std::int64_t>& members) {
    constexpr int most_ranges = 6;
    std::string result = members.size() == 1 ? "rank " : "ranks ";
    int ranges = 0;
    for (auto next = members.begin(); next != members.end(); ++ranges) {
        if (ranges == most_ranges)
            return result + ", ... (" + std::to_string(members.size()) + " in all)";
        const std::int64_t first = *next;
        std::int64_t last = first;
        for (++next; next != members.end() && *next == last + 1; ++next)
            ++last;
        result += (ranges == 0 ? "" : ", ") + std::to_string(first);
        if (last != first)
            result += "-" + std::to_string(last);
    }
    return result;
}

/// "solver::Halo::exchange" from "void solver::Halo::exchange<double>(int) const".
inline std::string without_signature(std::string_view function) {
    std::string name;
    int depth = 0;
    for (const char letter : function) {
        depth += letter == '(' || letter == '<' ? 1 : 0;
        if (depth <= 0)
            name += letter;
        depth -= letter == ')' || letter == '>' ? 1 : 0;
    }
    if (depth != 0) // An operator's name.
        return std::string(function);
    for (const std::string_view noise : {" const", " [clone "})
        name.erase(std::min(name.find(noise), name.size()));
    name.erase(0, name.rfind(' ') + 1);
    return name.starts_with("::") ? name.substr(2) : name;
}

/// A `symbol+offset` site without its C++ signature; any other as it is.
inline std::string brief_site(std::string_view site) {
    const std::size_t offset = site.rfind("+0x");
    if (offset == std::string_view::npos || site.find('(') > offset)
        return std::string(site);
    return without_signature(site.substr(0, offset)).append(site.substr(offset));
}

/// The character that `text` starts with, and its bytes. One byte and no character if it is not
/// UTF-8.
inline std::pair<std::optional<char32_t>, std::size_t> first_character(std::string_view text) {
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0)
        return {lead, 1};
    if (length == 1 || length > std::min<std::size_t>(4, text.size()))
        return {std::nullopt, 1};
    char32_t code = lead & (0x7fU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if ((byte & 0xc0) != 0x80)
            return {std::nullopt, 1};
        code = code << 6 | static_cast<char32_t>(byte & 0x3f);
    }
    if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return {std::nullopt, 1};
    return {code, length};
}

/// Safe to show. Spelled out are control characters, the C1 set included; bytes that are not UTF-8;
/// and the characters that would reorder the rest of a line.
inline std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [character, length] = first_character(text);
        const unsigned code = character.value_or(static_cast<unsigned char>(text.front()));
        const bool reorders =
            (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (!character || code < ' ' || (code >= 0x7f && code < 0xa0) || reorders) {
            std::array<char, 12> spelled{};
            (void)std::snprintf(spelled.data(), spelled.size(), reorders ? "\\u%04x" : "\\x%02x",
                                code);
            result += spelled.data();
        } else {
            result += text.substr(0, length);
        }
        text.remove_prefix(length);
    }
    return result;
}

/// Any cell, where `unit` is as in Field.
inline std::string cell(const Value& value, std::string_view unit) {
    if (!known(value))
        return "-";
    if (const auto* truth = std::get_if<bool>(&value))
        return *truth ? "true" : "false";
    if (std::holds_alternative<std::string_view>(value))
        return printable(text(value));
    if (unit == "seconds")
        return seconds(number(value));
    if (unit == "bytes")
        return bytes(number(value));
    if (unit == "percent")
        return percent(number(value));
    if (!std::holds_alternative<double>(value))
        return std::to_string(integer(value));
    std::array<char, 400> buffer{};
    (void)std::snprintf(buffer.data(), buffer.size(),
                        std::abs(number(value)) >= 100 ? "%.0f" : "%.3g", number(value));
    return buffer.data();
}

/// The columns that text for a terminal keeps within.
inline constexpr std::size_t screen_width = 100;

/// Printable lines, broken at spaces to fit the screen. Each starts with `lead`, and all but the
/// first with `hanging` too.
inline std::string paragraph(std::string_view text, std::string lead,
                             std::string_view hanging = "") {
    const std::string safe = printable(text);
    std::string lines;
    std::string_view rest = safe;
    while (lead.size() + rest.size() > screen_width) {
        // A word that is too long has a line to itself.
        const std::size_t first = rest.find(' ', rest.find_first_not_of(' '));
        if (first == std::string_view::npos)
            break;
        const std::size_t space = rest.rfind(' ', std::max(first, screen_width - lead.size()));
        lines.append(lead).append(rest.substr(0, space)) += '\n';
        rest.remove_prefix(space + 1);
        lead += std::exchange(hanging, "");
    }
    return lines.append(lead).append(rest) += '\n';
}

} // namespace mpitap::wording
