// Programs and libraries that are built with mpitap/probe.h.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

using testing::Each;

std::string probed(const std::string& files) {
    return "-I'" + (prefix() / "include").string() + "' '" +
           source("tests/programs/probed").string() + "'/" + files + " ";
}

const std::string all_three = "{plain.c,main.cpp,other.cpp}";

class Probes : public Shell {
protected:
    void record(const std::string& command, const std::string& options = "") {
        outcome =
            ok("rm -rf out; mpitap run -o out --mca module probes " + options + " -- " + command);
    }
    double value(const std::string& name) const {
        return table("probes.counters").where("name", name).sum("value");
    }

    Outcome outcome{};
};

class Toolchain : public Probes, public testing::WithParamInterface<std::string> {};

TEST_P(Toolchain, GivesTheSameTables) {
    ok(GetParam() + " -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror " + probed(all_three) +
       "-lstdc++ -o app");
    EXPECT_EQ(ok("./app").out, GetParam().ends_with("ALWAYS") ? "4\n" : "0\n");
    record("./app");
    EXPECT_EQ(outcome.out, "4\n");
    EXPECT_EQ(value("pushed"), 111);
    EXPECT_EQ(value("misses"), 2);
    EXPECT_EQ(table("probes.levels").only().at("peak"), "107");
    EXPECT_EQ(table("probes.levels").only().at("value"), "7");
    EXPECT_EQ(table("probes.regions").only().at("calls"), "3");
    EXPECT_THAT(table("probes.events").column("message"),
                ElementsAre("cleared", "item 4 of inbox, 0.50 full"));
    EXPECT_EQ(table("run.ranks").only().at("state"), "finished");
}

INSTANTIATE_TEST_SUITE_P(
    , Toolchain,
    testing::Values(
        "gcc -O0", "gcc -O1 -fsanitize=thread", "g++ -std=c++20 -O2 -mcmodel=large -fPIC",
        "gcc -O2 -fPIC", "gcc -O2 -flto -no-pie",
        "gcc -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections",
        "gcc -O2 -DMPITAP_PROBES=MPITAP_FLAG", "gcc -O2 -DMPITAP_PROBES=MPITAP_ALWAYS",
        "clang -O0 -fPIC", "clang -O2 -flto -fuse-ld=lld",
        "clang -O2 -ffunction-sections -fdata-sections -fuse-ld=lld -Wl,--gc-sections"));

TEST_F(Probes, CompiledOutLeavesNothing) {
    ok("gcc -O2 -Wall -Wextra -Werror -DMPITAP_PROBES=MPITAP_OUT " + probed(all_three) +
       "-lstdc++ -o app");
    EXPECT_EQ(ok("./app").out, "0\n");
    EXPECT_THAT(ok("readelf -SWs app").out, Not(HasSubstr("mpitap")));
}

TEST_F(Probes, MistakesDoNotCompile) {
    for (const std::string use : {"MPITAP_COUNT(queue, depth, 1)", "MPITAP_COUNT(queue, pusht, 1)",
                                  "MPITAP_EVENT(queue, overflow, 1, 2, 3.0)"}) {
        write("wrong.c", "#include \"probes.h\"\nvoid f(void) { " + use + "; }\n");
        EXPECT_NE(run("gcc -c -Wall -Werror -I'" + source("tests/programs/probed").string() +
                      "' -I'" + (prefix() / "include").string() + "' wrong.c")
                      .status,
                  0)
            << use;
    }
}

TEST_F(Probes, AreChosenByGroupOrPattern) {
    ok("gcc -O2 " + probed(all_three) + "-lstdc++ -o app");
    const auto on = [&](const std::string& select) {
        record("./app", "--mca module_probes_select '" + select + "'");
        return table("probes.declared").where("on", "true").column("name");
    };
    EXPECT_THAT(on("cache"), ElementsAre("misses"));
    EXPECT_EQ(outcome.out, "0\n");
    EXPECT_THAT(on("Queue.d*, cache.misses"), ElementsAre("misses", "depth", "drain"));
    EXPECT_THAT(on("^queue"), ElementsAre("misses"));
    EXPECT_THAT(on("qeue"), IsEmpty());
    EXPECT_THAT(outcome.err, HasSubstr("matched none"));
}

TEST_F(Probes, OffIsANoOpUnlessPatchingIsForbidden) {
    ok("gcc -O2 " + probed("sites.c") + "-o app");
    EXPECT_EQ(ok("./app").out, "0f 0f ");
    record("./app", "--mca module_probes_select b");
    EXPECT_EQ(outcome.out, "0f e9 ");
    EXPECT_EQ(ok("./app forbidden").out, "e9 e9 ");
    ok("MPITAP_MCA_module=probes MPITAP_MCA_module_probes_select=b MPITAP_MCA_output=second "
       "LD_PRELOAD='" +
       (prefix() / "lib/libmpitap.so").string() + "' ./app forbidden");
    EXPECT_EQ(table("probes.counters", "second.2").only().at("value"), "1");
}

TEST_F(Probes, SurviveThreadsAndUnloading) {
    ok("gcc -O2 -shared -fPIC " + probed("plugin.c") + "-o plugin.so && gcc -pthread " +
       probed("host.c") + "-o app");
    record("./app", "--trace --mca module_probes_keep 2");
    EXPECT_EQ(value("work"), 3 * 4 * 50000 * 2);
    EXPECT_EQ(value("done"), 3 * 4 * 50000);
    EXPECT_EQ(table("probes.levels").only().at("value"), "0");
    EXPECT_THAT(table("probes.events").column("message"),
                Each(testing::AnyOf("piece 49998", "piece 49999")));
    EXPECT_THAT(outcome.err, HasSubstr("plugin.odd stays off"));
    EXPECT_EQ(ok("mpitap export out | grep -c 'plugin.done piece'").out, "600000\n");
    EXPECT_THAT(table("run.threads"), IsEmpty());
}

TEST_F(Probes, SurviveForksAndPthreadExit) {
    ok("gcc -O2 -pthread " + probed("lifetimes.c") + "-o app");
    record("./app", "--trace");
    EXPECT_EQ(value("linux"), 2000);
    EXPECT_EQ(value("unix"), 2000);
}

TEST_F(Probes, CopiesInSeveralFilesActAsOne) {
    const std::string head = "#include <mpitap/probe.h>\nMPITAP_DECLARE_COUNTER(q, c, \"\", "
                             "\"\");\nMPITAP_DECLARE_EVENT(q, e, \"\", \"\", ";
    write("one.c",
          "#define MPITAP_PROBES MPITAP_ALWAYS\n" + head +
              "\"%s\");\nvoid f(void) { MPITAP_COUNT(q, c, 50); MPITAP_EVENT(q, e, \"a\"); }");
    write("two.c", head + "\"%d\");\nvoid f(void); int main(void) { f(); MPITAP_COUNT(q, c, 5); "
                          "MPITAP_EVENT(q, e, 1); }");
    ok("gcc -I'" + (prefix() / "include").string() + "' one.c two.c -o app");
    record("./app", "--mca module_probes_select q.e");
    EXPECT_EQ(value("c"), 55);
    EXPECT_THAT(outcome.err, HasSubstr("q.e stays off: it is declared with two formats"));
}

TEST_F(Probes, AreListedWithoutRunning) {
    ok("gcc -O2 -s " + probed(all_three) + "-lstdc++ -o app && chmod -x app");
    const std::string list = ok("mpitap info --probes app --parsable").out;
    EXPECT_EQ(occurrences(list, "\n"), 7);
    EXPECT_THAT(list, HasSubstr("queue,depth,level,items,Items that are waiting,\n"));
    EXPECT_THAT(ok("mpitap info --probes /bin/true").err, HasSubstr("has no probes"));
    write("text", "words");
    EXPECT_THAT(run("mpitap info --probes text").err, HasSubstr("text is not an executable"));
    EXPECT_EQ(run("mpitap info --probes absent").status, 1);
}

TEST_F(Probes, WorkAsTheGuideSays) {
    const std::string guide = "'" + source("docs/probes.md").string() + "'";
    outcome = ok("set -e; export PKG_CONFIG_PATH='" + (prefix() / "lib/pkgconfig").string() +
                 "'\n" + "sed -n '/^```c /,/^```$/p' " + guide + " | sed '/```/d' >queue.c\n" +
                 "sed -n '/^```sh/,/^```$/p' " + guide + " | sed '/```/d' >guide.sh; . ./guide.sh");
    EXPECT_EQ(value("pushed"), 3);
    EXPECT_THAT(outcome.out, HasSubstr("item 2 of 3"));
}

class Regions : public Job {
protected:
    void SetUp() override { build("regions.c", "-I'" + (prefix() / "include").string() + "'"); }
    double of(const std::string& name, const std::string& column) const {
        return table("probes.regions").where("rank", "0").where("name", name).sum(column);
    }
};

TEST_P(Regions, HaveInclusiveExclusiveAndMpiTime) {
    ok(tapped("./regions", "--mca module probes"));
    EXPECT_EQ(table("probes.counters").sum("value"), 2);
    EXPECT_GE(of("step", "exclusive_seconds"), 0.1);
    EXPECT_GE(of("exchange", "mpi_seconds"), 0.2);
    EXPECT_NEAR(of("step", "seconds"), of("step", "exclusive_seconds") + of("exchange", "seconds"),
                1e-6);
    EXPECT_EQ(of("step", "mpi_seconds"), of("exchange", "mpi_seconds"));
    EXPECT_LE(of("exchange", "mpi_seconds"), of("exchange", "seconds"));
    EXPECT_EQ(of("descend", "calls"), 2001);
    EXPECT_EQ(of("descend", "unbalanced"), 1);
    EXPECT_NEAR(of("descend", "seconds"), of("descend", "exclusive_seconds"), 1e-6);
}

TEST_P(Regions, CountUpToAKill) {
    run(tapped("./regions fatal", "--mca module probes"));
    EXPECT_THAT(table("probes.open").where("rank", "0").column("name"),
                ElementsAre("step", "exchange"));
    EXPECT_GT(of("step", "seconds"), 1.2);
    EXPECT_GT(of("step", "mpi_seconds"), 1.1);
    EXPECT_NEAR(of("exchange", "exclusive_seconds"), of("exchange", "mpi_seconds"), 0.01);
}

TEST_P(Regions, RankMayBeAForkedChildThatIsLoadingLibraries) {
    build("probed_child.c", "-I'" + (prefix() / "include").string() + "'");
    ok("gcc -shared -fPIC " + probed("plugin.c") + "-o plugin.so");
    ok(tapped("./probed_child", "--trace"));
    EXPECT_EQ(table("probes.counters").where("name", "steps").sum("value"), 2);
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Barrier").sum("calls"), 2);
}

MPITAP_ON_EACH_MPI(Regions);

} // namespace
} // namespace mpitap::test
