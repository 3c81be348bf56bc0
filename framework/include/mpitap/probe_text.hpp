/// @file
/// What a declaration in mpitap/probe.h leaves in a binary.
#pragma once

#include <algorithm>
#include <string_view>

namespace mpitap {

/// The arguments of a probe's declaration.
struct ProbeText {
    std::string_view kind, group, name, unit, description, format;

    /// Reads mpitap_probe::text. `next_field` gives its NUL-terminated parts in turn.
    static ProbeText from(auto next_field) {
        return {next_field(), next_field(), next_field(), next_field(), next_field(), next_field()};
    }

    /// Field by field.
    auto operator<=>(const ProbeText&) const = default;
};

} // namespace mpitap
