// The seeds of the random tests. TEST_SEEDS and TEST_FIRST_SEED make a test a longer search.
#pragma once

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace mpitap::test {

inline std::vector<int> seeds(int usual_count) {
    const auto setting = [](const char* name, int otherwise) {
        const char* value = std::getenv(name);
        return value != nullptr ? std::stoi(value) : otherwise;
    };
    std::vector<int> all(setting("TEST_SEEDS", usual_count));
    std::ranges::iota(all, setting("TEST_FIRST_SEED", 1));
    return all;
}

} // namespace mpitap::test
