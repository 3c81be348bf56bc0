#include "params/words.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace mpitap::params {
namespace {

constexpr std::size_t longest_quote = 200;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::ranges::iota(row, 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& letter : result)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return result;
}

Words split(std::string_view text, std::string_view separators) {
    Words words;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of(separators), text.size());
        if (const auto word = trim(text.substr(0, end)); !word.empty())
            words.emplace_back(word);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return words;
}

std::string join(const Words& words, std::string_view separator) {
    std::string result;
    for (const auto& word : words)
        result.append(&word == words.data() ? "" : separator).append(word);
    return result;
}

bool contains(const Words& words, std::string_view word) {
    return std::ranges::contains(words, word);
}

std::string quote(std::string_view text) {
    std::string result = "'";
    for (const unsigned char letter : text.substr(0, longest_quote))
        result += std::iscntrl(letter) != 0 ? '?' : static_cast<char>(letter);
    return result + (text.size() > longest_quote ? "...'" : "'");
}

std::string suggestion(std::string_view word, const Words& candidates) {
    const std::string typed = lower(word.substr(0, longest_quote));
    const std::string* nearest = nullptr;
    std::size_t best = std::max<std::size_t>(2, typed.size() / 2) + 1;
    for (const auto& candidate : candidates) {
        // Leaving out a name's prefix is as common as a typing slip.
        const std::size_t distance =
            candidate.ends_with("_" + typed) ? 1 : edit_distance(typed, lower(candidate));
        if (distance < best) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest != nullptr ? "; did you mean " + quote(*nearest) + "?" : "";
}

} // namespace mpitap::params
