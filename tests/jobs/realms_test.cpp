// One job whose ranks record different things.
#include "tests/support/shell.hpp"

#include <set>

namespace mpitap::test {
namespace {

class Realms : public Job {
protected:
    /// Seven ranks. Ranks 0 and 1 differ only in their programs, and the last has no mpitap.
    void record(const std::string& run_name, bool reversed = false) const {
        const std::string setting = on_openmpi() ? "OMPI_MCA_btl_vader_eager_limit=8192 "
                                                 : "MPIR_CVAR_BCAST_SHORT_MSG_SIZE=8192 ";
        const auto with = [&](int release, const std::string& modules) {
            return preload() + "MPITAP_MCA_output=" + run_name +
                   " MPITAP_MCA_mca_component_path=$PWD/v" + std::to_string(release) +
                   " MPITAP_MCA_module=" + modules + " ";
        };
        std::vector<std::string> ranks{with(1, "timing,versions,mpit") + "./phases",
                                       with(1, "timing,versions,mpit") + "./other",
                                       with(2, "timing,versions") + "./phases",
                                       with(3, "timing,versions") + "./phases",
                                       with(1, "queues") + "./phases",
                                       setting + with(1, "timing,versions,mpit") + "./phases"};
        if (reversed)
            std::ranges::reverse(ranks);
        std::string command = "mpiexec." + GetParam();
        for (const auto& rank : ranks)
            command += " -n 1 env " + rank + " 0 0 0 :";
        ok(command + " -n 1 ./phases 0 0 0");
    }
};
MPITAP_ON_EACH_MPI(Realms);

TEST_P(Realms, CombineByNameAndKeepClashesApart) {
    build("phases.c");
    build("phases.c", "-O0", "other");
    ok("set -e; for v in 1 2 3; do mkdir v$v; c++ -std=c++20 -shared -fPIC -DRELEASE=$v -I'" +
       (prefix() / "include").string() + "' '" + source("tests/plugins/versions.cpp").string() +
       "' -o v$v/mpitap_module_versions.so; done");
    record("out");
    auto realms = table("run.ranks").column("realm");
    EXPECT_EQ(realms.at(0), realms.at(1));
    EXPECT_EQ(realms.at(0), realms.at(5));
    EXPECT_EQ(std::set(realms.begin(), realms.end()).size(), 4);
    EXPECT_THAT(table("mpit.variables").column("realm"),
                testing::AllOf(Not(IsEmpty()), testing::Each(realms.at(0))));

    EXPECT_THAT(ok("mpitap top out").out, testing::ContainsRegex("\n +4 +finished +- +- +- +- "));

    const Rows counts = table("versions.counts");
    EXPECT_THAT(counts.column("calls"), ElementsAre("4", "4", "4", "4", "4"));
    EXPECT_THAT(counts.column("extra"), ElementsAre("", "", "5", "5", ""));
    EXPECT_THAT(counts.column("size:bytes"), ElementsAre("7", "7", "7", "", "7"));
    EXPECT_THAT(counts.column("size:words"), ElementsAre("", "", "", "7", ""));
    const Row all = table("versions.counts --group-by calls").only();
    EXPECT_EQ(all.at("extra") + " on " + all.at("extra_ranks") + " of " + all.at("ranks"),
              "10 on 2 of 5");
    const Rows variables = table("versions.variables --group-by name");
    EXPECT_THAT(variables.column("value"), ElementsAre("8", "2"));
    EXPECT_THAT(variables.column("ranks"), ElementsAre("4", "1"));
    EXPECT_THAT(table("run.notes").column("note"),
                testing::UnorderedElementsAre(HasSubstr("no record of rank 6"),
                                              HasSubstr("size:bytes and size:words"),
                                              HasSubstr("bytes on ranks 0-2, 5; words on rank 3")));
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr(realms.at(4)));

    record("reversed", true);
    std::ranges::reverse(realms);
    EXPECT_EQ(table("run.ranks", "reversed").column("realm"), realms);
    ok("mpitap diff -o d out reversed");
    const Rows changes = table("diff.changes", "d").where("table", "versions.counts");
    EXPECT_THAT(changes.column("change"), ElementsAre("0", "0", "0", "0"));
    EXPECT_EQ(changes.where("column", "extra").only().at("before"), "5");
    EXPECT_THAT(table("timing.calls", "d").where("rank", "4").column("calls"), testing::Each(""));
    EXPECT_THAT(table("diff.settings", "d").where("kind", "control").column("after"),
                testing::Contains(HasSubstr("8192 (rank 0)")));
}

} // namespace
} // namespace mpitap::test
