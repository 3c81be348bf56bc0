// Reading runs whose files were damaged.
#include "tests/support/damage.hpp"
#include "tests/support/seeds.hpp"
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Damage : public Shell {};

TEST_F(Damage, ToOneRankNeverStopsTheOtherFromBeingRead) {
    ok("mpicc.mpich -g '" + source("tests/programs/traffic.c").string() +
       "' -o app && mpitap run -q -o whole --mca module all --mca module_eventlog_size 16K"
       " -- mpiexec.mpich -n 3 ./app");
    std::vector<std::string> files;
    for (const auto& file : fs::directory_iterator(directory / "whole"))
        if (file.path().filename().string().starts_with("rank-1"))
            files.push_back(file.path().filename());
    std::ranges::sort(files);
    const Rows intact = table("timing.calls --ranks 0", "whole");

    for (const int seed : seeds(25)) {
        SCOPED_TRACE("seed " + std::to_string(seed));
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

TEST_F(Damage, InventsNoRankOrHostAndFailsARegressionCheck) {
    ok("mpicc.mpich '" + source("tests/programs/traffic.c").string() +
       "' -o app && mpitap run -q -o whole -- mpiexec.mpich -n 3 ./app && cp -r whole out");
    ok("cp out/rank-0.tap 'out/rank-0 (copy).tap'; truncate -s 5000 out/rank-1.tap");
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("app: 3 ranks on 1 host, MPICH"));
    const Outcome check = run("mpitap diff --fail-above 0% --fail-on timing.calls.calls whole out");
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.err, HasSubstr("out has lost rows"));
}

} // namespace
} // namespace mpitap::test
