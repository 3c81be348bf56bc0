#include "framework/store/read/source_file.hpp"

#include "framework/store/files.hpp"
#include "params/words.hpp"

#include <algorithm>
#include <sys/stat.h>
#include <tuple>

namespace mpitap::store {
namespace {

constexpr off_t largest_file = 64 << 20;
constexpr std::size_t longest_text = 200;
constexpr int longest_call = 20; ///< In lines.

bool is_after(const timespec& one, const timespec& other) {
    return std::tie(one.tv_sec, one.tv_nsec) > std::tie(other.tv_sec, other.tv_nsec);
}

/// Whether `text` opens a parenthesis and does not close it.
bool stays_open(std::string_view text) {
    int depth = 0;
    for (const char letter : text) {
        depth += letter == '(' ? 1 : 0;
        if (letter == ')' && --depth <= 0)
            return false;
    }
    return depth > 0;
}

} // namespace

SourceFile::SourceFile(const std::string& path, const timespec& used_at) {
    auto text = std::optional<std::string>();
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= largest_file)
        text = read_if_present(path);
    // Asked again, as it may have been saved meanwhile. An older file that is moved into its place
    // shows only in the inode's time.
    if (!text || stat(path.c_str(), &status) != 0 || is_after(status.st_mtim, used_at) ||
        is_after(status.st_ctim, used_at))
        return;
    text_ = std::move(*text);
    starts_.push_back(text_.starts_with("\xef\xbb\xbf") ? 3 : 0);
    for (std::size_t at = 0; at < text_.size(); ++at)
        if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n') ||
            at + 1 == text_.size())
            starts_.push_back(at + 1);
}

bool SourceFile::has(int number) const {
    return number > 0 && static_cast<std::size_t>(number) < starts_.size();
}

std::string SourceFile::line(int number) const {
    if (!has(number))
        return {};
    constexpr std::string_view space = " \t\r\n\f\v";
    const auto index = static_cast<std::size_t>(number);
    std::string_view text = std::string_view(text_).substr(0, starts_[index]);
    text.remove_prefix(std::min(text.find_first_not_of(space, starts_[index - 1]), text.size()));
    text = text.substr(0, text.find_last_not_of(space) + 1);
    if (text.size() <= longest_text)
        return std::string(text);
    std::size_t end = longest_text - 3;
    while (end > 0 && (text[end] & 0xc0) == 0x80) // Not within a character of UTF-8.
        --end;
    return std::string(text.substr(0, end)) + "...";
}

bool SourceFile::calls(std::string_view function, int number) const {
    if (!has(number) || function.empty())
        return false;
    // Fortran spells the large-count functions as it does the others.
    const std::string name =
        params::lower(function.substr(0, function.size() - (function.ends_with("_c") ? 2 : 0)));
    const auto index = static_cast<std::size_t>(number);
    const std::size_t first = starts_[static_cast<std::size_t>(std::max(number - longest_call, 0))];
    const std::size_t own = starts_[index - 1] - first;
    const std::string text = params::lower(text_.substr(first, starts_[index] - first));
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos;) {
        at += name.size();
        if (std::isalnum(static_cast<unsigned char>(text[at])) == 0 &&
            (at > own || stays_open(std::string_view(text).substr(at, own - at))))
            return true;
    }
    return false;
}

} // namespace mpitap::store
