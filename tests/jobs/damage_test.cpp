// Reading runs whose files were damaged. DAMAGE_ROUNDS and DAMAGE_SEED make it a longer search.
#include "tests/support/shell.hpp"

#include <random>

namespace mpitap::test {
namespace {

int setting(const char* name, int otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : otherwise;
}

/// Where something was written, as most of a file is reserved room.
void damage(std::string& bytes, std::mt19937& random) {
    const std::size_t used = bytes.find_last_not_of('\0') + 1;
    if (random() % 8 == 0)
        return bytes.resize(random() % used);
    for (auto changes = 1 + random() % 12; changes > 0; --changes) {
        std::size_t at = random() % (random() % 6 == 0 ? std::min<std::size_t>(used, 200) : used);
        at = random() % 2 == 0 ? bytes.find_first_not_of('\0', at) : at;
        if (at >= used)
            continue;
        const std::size_t word = std::min<std::size_t>(8, bytes.size() - at / 8 * 8);
        if (random() % 4 == 0)
            bytes.replace(at / 8 * 8, word, word, random() % 2 == 0 ? '\x7f' : '\xff');
        else
            bytes[at] = static_cast<char>(random());
    }
}

class Damage : public Shell {};

TEST_F(Damage, ToOneRankNeverStopsTheOtherFromBeingRead) {
    ok("mpicc.mpich -g '" + source("tests/programs/traffic.c").string() +
       "' -o app && mpitap run -q -o whole --mca module all --mca module_eventlog_size 16K"
       " -- mpiexec.mpich -n 3 ./app");
    std::vector<std::string> files;
    for (const auto& file : fs::directory_iterator(directory / "whole"))
        if (file.path().filename().string().starts_with("rank-1"))
            files.push_back(file.path().filename());
    std::sort(files.begin(), files.end());
    const Rows intact = table("timing.calls --ranks 0", "whole");

    const int first = setting("DAMAGE_SEED", 0);
    for (int seed = first; seed < first + setting("DAMAGE_ROUNDS", 25); ++seed) {
        SCOPED_TRACE("DAMAGE_SEED=" + std::to_string(seed));
        std::mt19937 random(seed);
        const std::string& file =
            files[random() % 3 == 0 ? random() % files.size() : files.size() - 1];
        std::string bytes = read(directory / "whole" / file);
        damage(bytes, random);
        ok("rm -rf out && cp -r whole out");
        write("out/" + file, bytes);
        ok("set -e; for format in json html; do mpitap report out --format $format >/dev/null; "
           "done\n"
           "mpitap export out --format perfetto >/dev/null; mpitap diff whole out >/dev/null");
        const Rows calls = table("timing.calls --ranks 0");
        for (const Row& row : intact)
            EXPECT_THAT(calls.where("function", row.at("function")).column("calls"),
                        testing::Contains(row.at("calls")));
    }
}

} // namespace
} // namespace mpitap::test
