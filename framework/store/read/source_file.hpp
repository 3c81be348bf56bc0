// The text of source lines. Nothing is better than the wrong line, so any doubt gives nothing.
#pragma once

#include <ctime>
#include <string>
#include <vector>

namespace mpitap::store {

class SourceFile {
public:
    /// Has no lines if it cannot be read, or was changed or replaced after `used_at`.
    SourceFile(const std::string& path, const timespec& used_at);

    /// Counting from 1. Trimmed and bounded; empty if there is no such line.
    std::string line(int number) const;

    /// Whether that line begins or continues a call to `function`, in any letter case.
    bool calls(std::string_view function, int number) const;

private:
    bool has(int number) const;

    std::string text_;
    std::vector<std::size_t> starts_; ///< Of each line, and then the end.
};

} // namespace mpitap::store
