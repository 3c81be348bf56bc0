// The variables that a rank needs, as one word that passes unharmed through launchers and shells.
#pragma once

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mpitap::agent {

using Variables = std::vector<std::pair<std::string, std::string>>;

/// Where the x86-64 ABI puts it.
inline constexpr std::string_view exec_agent_loader = "/lib64/ld-linux-x86-64.so.2";

/// srun forwards what begins with SLURM_, whatever its --export says.
inline constexpr const char* slurm_handover = "SLURM_MPITAP_HANDOVER";
inline constexpr const char* slurm_own_prolog = "SLURM_MPITAP_TASK_PROLOG";

/// Means itself to any shell, and is no separator of ours.
inline bool is_plain(unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view("/._-+@~").contains(static_cast<char>(letter));
}

/// `NAME=VALUE,` for each, with other bytes as in a URL.
inline std::string encode(const Variables& variables) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string word;
    const auto add = [&](std::string_view text, char end) {
        for (const unsigned char letter : text)
            if (is_plain(letter))
                word += static_cast<char>(letter);
            else
                word += {'%', digits[letter / 16], digits[letter % 16]};
        word += end;
    };
    for (const auto& [name, value] : variables) {
        add(name, '=');
        add(value, ',');
    }
    return word;
}

inline Variables decode(std::string_view word) {
    Variables variables;
    std::string name, text;
    for (std::size_t at = 0; at < word.size(); ++at)
        if (word[at] == '=') {
            name = std::exchange(text, {});
        } else if (word[at] == ',') {
            variables.emplace_back(name, std::exchange(text, {}));
        } else if (unsigned char letter = 0; word[at] == '%' && at + 2 < word.size()) {
            std::from_chars(&word[at + 1], &word[at + 1] + 2, letter, 16);
            text += static_cast<char>(letter);
            at += 2;
        } else {
            text += word[at];
        }
    return variables;
}

/// To a list of the loader's.
inline void prepend(const std::string& name, const std::string& entry) {
    const char* before = std::getenv(name.c_str());
    setenv(name.c_str(),
           (before != nullptr && before[0] != '\0' ? entry + ":" + before : entry).c_str(), 1);
}

/// Adds to the environment and takes nothing from it: the loader's lists get the entries that they
/// lack, and other variables that are set stay as they are.
inline void adopt(const Variables& variables) {
    for (const auto& [name, value] : variables) {
        const char* before = std::getenv(name.c_str());
        if (before == nullptr)
            setenv(name.c_str(), value.c_str(), 1);
        else if (name.starts_with("LD_") &&
                 !(":" + std::string(before) + ":").contains(":" + value + ":"))
            prepend(name, value);
    }
}

} // namespace mpitap::agent
