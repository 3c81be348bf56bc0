#include "params/parse.hpp"

#include "params/words.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <span>

namespace mpitap::params {
namespace {

using Type = Parameter::Type;

struct Unit {
    std::string_view spellings;
    double factor;
};

constexpr std::array size_units{Unit{"b", 1}, Unit{"k,kb,kib", 0x1p10}, Unit{"m,mb,mib", 0x1p20},
                                Unit{"g,gb,gib", 0x1p30}, Unit{"t,tb,tib", 0x1p40}};
constexpr std::array duration_units{Unit{"ns", 1},      Unit{"us,µs", 1e3}, Unit{"ms", 1e6},
                                    Unit{"s,sec", 1e9}, Unit{"min", 60e9},  Unit{"h", 3600e9}};

[[noreturn]] void reject(const Parameter& parameter, std::string_view text,
                         const std::string& hint = {}) {
    throw Error(quote(text) + " is not valid: expected " + valid_values(parameter) + hint);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                           std::string_view implied_unit) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{})
        return std::nullopt;
    const std::string suffix = lower(trim({end, text.end()}));
    if (suffix.empty() && number == 0)
        return 0;
    for (const Unit& unit : units) {
        const double scaled = number * unit.factor;
        if (contains(split(unit.spellings), suffix.empty() ? implied_unit : suffix) &&
            scaled >= 0 && scaled < 0x1p63)
            return std::llround(scaled);
    }
    return std::nullopt;
}

std::optional<std::int64_t> parse_number(Type type, std::string_view text) {
    if (type == Type::size)
        return parse_quantity(text, size_units, "b");
    // A bare number could mean seconds or milliseconds, so a duration needs its unit.
    if (type == Type::duration)
        return parse_quantity(text, duration_units, "");
    return parse_integer(text);
}

std::int64_t number_in_range(const Parameter& parameter, std::string_view text) {
    const auto number = parse_number(parameter.type, text);
    if (!number || *number < parse_number(parameter.type, parameter.minimum).value_or(*number) ||
        *number > parse_number(parameter.type, parameter.maximum).value_or(*number))
        reject(parameter, text);
    return *number;
}

bool parse_boolean(const Parameter& parameter, std::string_view text) {
    if (contains(split("true,t,yes,y,on,enabled,1"), lower(text)))
        return true;
    if (contains(split("false,f,no,n,off,disabled,0"), lower(text)))
        return false;
    reject(parameter, text, suggestion(text, {"true", "false"}));
}

std::string parse_choice(const Parameter& parameter, std::string_view text) {
    const Words choices = split(parameter.choices);
    for (const auto& choice : choices)
        if (lower(choice) == lower(text))
            return choice;
    reject(parameter, text, suggestion(text, choices));
}

Words parse_list(const Parameter& parameter, std::string_view text) {
    Words words = split(text);
    if (!parameter.choices.empty())
        for (auto& word : words)
            word = parse_choice(parameter, word);
    return words;
}

RankSet parse_ranks(const Parameter& parameter, std::string_view text) {
    RankSet set;
    if (lower(text) == "all")
        return set;
    for (const std::string& word : split(text)) {
        const std::size_t dash = word.find('-');
        const auto first = parse_integer(trim(std::string_view(word).substr(0, dash)));
        const auto last = dash == std::string::npos
                              ? first
                              : parse_integer(trim(std::string_view(word).substr(dash + 1)));
        if (!first || !last || *last < *first || *last > std::numeric_limits<std::int32_t>::max())
            reject(parameter, text);
        set.ranges.emplace_back(*first, *last);
    }
    if (set.ranges.empty())
        reject(parameter, text);
    return set;
}

std::string parse_path(std::string_view text) {
    if (text != "~" && !text.starts_with("~/"))
        return std::string(text);
    if (const auto home = home_directory())
        return *home + std::string(text.substr(1));
    throw Error(quote(text) + " needs HOME, which is not set to an absolute path");
}

std::string range(const Parameter& parameter) {
    std::string text;
    if (!parameter.minimum.empty())
        text.append(" from ").append(parameter.minimum);
    if (!parameter.maximum.empty())
        text.append(" up to ").append(parameter.maximum);
    return text;
}

} // namespace

std::string_view type_name(Type type) {
    constexpr std::array names{"bool", "integer", "size", "duration", "enum",
                               "list", "string",  "path", "ranks"};
    return names.at(static_cast<std::size_t>(type));
}

std::string valid_values(const Parameter& parameter) {
    const std::string choices = join(split(parameter.choices));
    switch (parameter.type) {
    case Type::boolean:
        return "true or false";
    case Type::integer:
        return "an integer" + range(parameter);
    case Type::size:
        return "a size" + range(parameter) + ", in bytes or with K, M, G or T";
    case Type::duration:
        return "a duration" + range(parameter) + ", with ns, us, ms, s, min or h";
    case Type::enumeration:
        return "one of " + choices;
    case Type::list:
        return "a comma-separated list" + (choices.empty() ? "" : " of " + choices);
    case Type::path:
        return "a path";
    case Type::ranks:
        return "ranks and ranges, as in 0-3,8, or all";
    case Type::string:
        break;
    }
    return "any text";
}

std::optional<std::string> home_directory() {
    const char* home = std::getenv("HOME");
    return home != nullptr && home[0] == '/' ? std::optional<std::string>(home) : std::nullopt;
}

Parameters::Value parse(const Parameter& parameter, std::string_view text) {
    switch (parameter.type) {
    case Type::boolean:
        return parse_boolean(parameter, trim(text));
    case Type::integer:
    case Type::size:
        return number_in_range(parameter, trim(text));
    case Type::duration:
        return std::chrono::nanoseconds(number_in_range(parameter, trim(text)));
    case Type::enumeration:
        return parse_choice(parameter, trim(text));
    case Type::list:
        return parse_list(parameter, text);
    case Type::path:
        return parse_path(text);
    case Type::ranks:
        return parse_ranks(parameter, trim(text));
    case Type::string:
        break;
    }
    return std::string(text);
}

} // namespace mpitap::params
