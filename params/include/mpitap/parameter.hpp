/// @file
/// Declaring parameters and reading their values.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace mpitap {

/// The one declaration from which parsing, checking, help and `mpitap info` follow.
struct Parameter {
    /// How the value is typed in and checked; docs/parameters.md has examples.
    enum class Type { boolean, integer, size, duration, enumeration, list, string, path, ranks };

    std::string_view name{}; ///< Without the `<framework>_<component>_` prefix.
    Type type = Type::string;
    std::string_view default_value{}; ///< As a user would type it, like the bounds.
    std::string_view minimum{};
    std::string_view maximum{};
    std::string_view choices{}; ///< Comma-separated words, for an enumeration or a list.
    int level = 9;              ///< 1-3 for users, 4-6 for tuners, 7-9 for developers.
    std::string_view help{};    ///< What it does and when to change it.
};

/// As typed in "0-3,8", or "all".
struct RankSet {
    /// Whether `rank` is one of them.
    bool has(std::int32_t rank) const {
        bool found = ranges.empty();
        for (const auto& [first, last] : ranges)
            found |= first <= rank && rank <= last;
        return found;
    }
    /// Whether the ranges were given alike.
    bool operator==(const RankSet&) const = default;

    std::vector<std::pair<std::int32_t, std::int32_t>> ranges{}; ///< None for all.
};

/// Checked values. Asking for an undeclared name or the wrong type throws.
class Parameters {
public:
    using List = std::vector<std::string>;
    using Value =
        std::variant<bool, std::int64_t, std::chrono::nanoseconds, std::string, List, RankSet>;

    virtual ~Parameters() = default;
    /// Of any type. The members below are more convenient.
    virtual const Value& value(std::string_view name) const = 0;

    /// The value of a Parameter::Type::boolean.
    bool boolean(std::string_view name) const { return std::get<bool>(value(name)); }
    /// An integer, or a size in bytes.
    std::int64_t integer(std::string_view name) const {
        return std::get<std::int64_t>(value(name));
    }
    /// The value of a Parameter::Type::duration.
    std::chrono::nanoseconds duration(std::string_view name) const {
        return std::get<std::chrono::nanoseconds>(value(name));
    }
    /// A string, a path, or an enumeration's word.
    const std::string& string(std::string_view name) const {
        return std::get<std::string>(value(name));
    }
    /// The words of a Parameter::Type::list.
    const List& list(std::string_view name) const { return std::get<List>(value(name)); }
    /// The value of a Parameter::Type::ranks.
    const RankSet& ranks(std::string_view name) const { return std::get<RankSet>(value(name)); }
};

} // namespace mpitap
