// From the text that a user typed to a checked value.
#pragma once

#include <mpitap/parameter.hpp>

#include <optional>
#include <stdexcept>

namespace mpitap::params {

/// A mistake in the user's settings. The message names the cause and what is valid.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::string_view type_name(Parameter::Type type);

/// What `parameter` accepts, such as "an integer from 1 to 9".
std::string valid_values(const Parameter& parameter);

/// $HOME. Nothing unless that is absolute, so that the working directory never stands in for it.
std::optional<std::string> home_directory();

/// Throws Error.
Parameters::Value parse(const Parameter& parameter, std::string_view text);

} // namespace mpitap::params
