// Small operations on the words that users type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpitap::params {

using Words = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);

/// Trimmed, non-empty pieces between any of `separators`.
Words split(std::string_view text, std::string_view separators = ",");
std::string join(const Words& words, std::string_view separator = ", ");
bool contains(const Words& words, std::string_view word);

/// In quotes, shortened and without control characters, for a message.
std::string quote(std::string_view text);

/// "; did you mean 'x'?" for the nearest candidate, or nothing when none is near.
std::string suggestion(std::string_view word, const Words& candidates);

} // namespace mpitap::params
