// Random damage to a run's binary files. It moves nothing, so most of the file still makes sense.
#pragma once

#include <algorithm>
#include <cstring>
#include <random>
#include <string>

namespace mpitap::test {

/// Small, or near a power of two of either sign.
inline std::uint64_t awkward_number(std::mt19937& random) {
    const std::uint64_t near = (std::uint64_t{1} << random() % 64) - random() % 2;
    return random() % 3 == 0 ? random() % 8 : random() % 3 == 0 ? ~near : near;
}

/// Mostly where there are numbers, as much of a file is text or reserved room.
inline void damage(std::string& bytes, std::mt19937& random) {
    const std::size_t used = bytes.find_last_not_of('\0') + 1;
    if (used == 0 || random() % 16 == 0)
        return bytes.resize(random() % (used + 1));
    for (auto changes = 1 + random() % 12; changes > 0; --changes) {
        std::size_t at = random() % (random() % 12 == 0 ? std::min<std::size_t>(used, 200) : used);
        at = random() % 2 == 0 ? bytes.find_first_not_of('\0', at) : at;
        while (at < used && bytes[at] >= ' ' && random() % 64 != 0)
            at = random() % used;
        const std::size_t width = std::size_t{1} << random() % 4;
        const std::uint64_t number = width == 1 ? random() : awkward_number(random);
        if (at = at / width * width; at < used)
            std::memcpy(&bytes[at], &number, std::min(width, bytes.size() - at));
    }
}

} // namespace mpitap::test
