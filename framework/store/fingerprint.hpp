// What tells a binary from a rebuilt one of the same name.
#pragma once

#include <span>
#include <string>
#include <sys/stat.h>

namespace mpitap::store {

/// The build id if the linker left one; otherwise the file's size and time.
inline std::string fingerprint(const std::string& path, std::span<const unsigned char> build_id) {
    std::string text;
    for (const unsigned char byte : build_id)
        text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    struct stat status{};
    if (text.empty() && stat(path.c_str(), &status) == 0)
        text = std::to_string(status.st_size) + "@" + std::to_string(status.st_mtim.tv_sec) + "." +
               std::to_string(status.st_mtim.tv_nsec);
    return text;
}

} // namespace mpitap::store
