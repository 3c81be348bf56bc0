// The program behaves as without us, whatever else is in the process.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Transparency : public Job {
protected:
    std::string same_with_and_without(const std::string& command) {
        std::string bare = ok(command).out;
        const Outcome preloaded = ok(preload() + command);
        EXPECT_EQ(preloaded.out, bare) << command;
        EXPECT_EQ(preloaded.err, "");
        return bare;
    }

    void build_without_mpi(const std::string& file, const std::string& flags) {
        ok("cc -O2 " + source("tests/programs/" + file).string() + " " + flags);
    }

    void expect_late_counted_once() {
        const Rows calls = table("timing.calls");
        EXPECT_EQ(calls.where("function", "MPI_Barrier").sum("calls"), 100);
        EXPECT_EQ(calls.where("function", "MPI_Comm_rank").sum("calls"), 2);
        EXPECT_THAT(calls.where("function", "MPI_Barrier").column("site"),
                    testing::Each(site("late.c", "MPI_Barrier")));
        EXPECT_THAT(table("run.ranks").column("state"), ElementsAre("finished", "finished"));
    }
};

TEST_P(Transparency, MissingFunctionsStayMissing) {
    build_without_mpi("presence.c", "-o alone");
    build_without_mpi("loader.c", "-o loader");
    build_without_mpi("presence.c", "-shared -fPIC -o alone.so");
    const std::string link =
        std::string("-Wl,--no-as-needed -l") + (on_openmpi() ? "mpi" : "mpich");
    build_without_mpi("presence.c", link + " -o linked");
    build_without_mpi("presence.c", link + " -shared -fPIC -o linked.so");

    const std::string with_mpi =
        on_openmpi() ? "weak 1 0 0, dlsym 1 0, started 0\n" : "weak 1 1 0, dlsym 1 1, started 0\n";
    EXPECT_EQ(same_with_and_without("./alone"), "weak 0 0 0, dlsym 0 0, started -1\n");
    EXPECT_EQ(same_with_and_without("./loader ./alone.so"), "weak 0 0 0, dlsym 0 0, started -1\n");
    EXPECT_EQ(same_with_and_without("./linked"), with_mpi);
    EXPECT_EQ(same_with_and_without("./loader ./linked.so"), with_mpi);
    EXPECT_EQ(ok("ls -d mpitap-* 2>/dev/null | wc -l").out, "0\n");
}

TEST_P(Transparency, SerialStandInKeepsItsCallsEvenBesideARealMpi) {
    const std::string link = "-L. -lstand_in -Wl,-rpath,$PWD ";
    build_without_mpi("stand_in.c", "-shared -fPIC -o libstand_in.so");
    build_without_mpi("serial.c", link + "-o serial");
    EXPECT_EQ(same_with_and_without("./serial"), "serial rank 77\n");

    build_without_mpi("serial.c", link + "-shared -fPIC -o serial.so");
    build_without_mpi("loader.c", "-o loader");
    build("late.c", "-shared -fPIC", "late.so");
    std::vector<std::string> orders{"./serial.so ./late.so ./serial.so"};
    // Open MPI makes itself global as it starts, and takes a later stand-in's calls by itself.
    if (!on_openmpi())
        orders.emplace_back("./late.so ./serial.so ./serial.so");
    for (const auto& order : orders) {
        const Outcome outcome = ok("rm -rf out; " + tapped("./loader " + order));
        EXPECT_EQ(occurrences(outcome.out, "serial rank 77"), 4);
        expect_late_counted_once();
    }
}

TEST_P(Transparency, StacksWithAnotherToolInEitherOrder) {
    build("late.c");
    build("tool.c", "-shared -fPIC", "tool.so");
    const std::string ours = prefix() / "lib/libmpitap.so";
    for (const std::string& order : {ours + ":$PWD/tool.so", "$PWD/tool.so:" + ours}) {
        const Outcome outcome = ok("rm -rf out; MPITAP_MCA_output=out " + mpiexec() +
                                   "env LD_PRELOAD=" + order + " ./late");
        EXPECT_EQ(occurrences(outcome.out, "tool saw 50 barriers"), 2) << order;
        expect_late_counted_once();
    }
}

TEST_P(Transparency, StacksWithAToolLinkedIntoTheProgram) {
    build("late.c", source("tests/programs/tool.c"));
    EXPECT_EQ(occurrences(ok(tapped("./late")).out, "tool saw 50 barriers"), 2);
    expect_late_counted_once();
}

TEST_P(Transparency, FileSizeLimitCostsOnlyTheRecording) {
    build("many_sites.c");
    const Outcome cut =
        ok("rm -r out; " + tapped("./many_sites", "--quiet --mca module_base_file_limit 64K"));
    EXPECT_EQ(occurrences(cut.err, "module_base_file_limit was reached"), 1) << cut.err;
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("ranks 0-1 are incomplete"));

    ok("rm -r out; " + tapped("./many_sites"));
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Comm_size").sum("calls"), 2 * 1024);
}

TEST_P(Transparency, UnusableDirectoryIsSaidOnce) {
    build("late.c");
    write("file", "");
    const Outcome outcome = ok(preload() + "MPITAP_MCA_output=file/out " + mpiexec() + "./late");
    EXPECT_EQ(outcome.out, "got 42\n");
    EXPECT_EQ(occurrences(outcome.err, "mpitap: cannot record"), 1) << outcome.err;
}

TEST_P(Transparency, ModuleThatThrowsIsSwitchedOff) {
    build("late.c");
    build_plugin();
    const Outcome outcome = ok(tapped("./late", "-q --mca mca_component_path plugins --mca module "
                                                "timing,sample --mca module_sample_throw_at 10"));
    EXPECT_EQ(outcome.out, "got 42\n");
    EXPECT_EQ(occurrences(outcome.err, "module sample failed"), 1) << outcome.err;
    EXPECT_EQ(table("sample.counts").sum("left"), 20);
    expect_late_counted_once();
}

MPITAP_ON_EACH_MPI(Transparency);

class Debugging : public Job {
protected:
    /// Only rank 1 runs under `tool`.
    std::string debug(const std::string& tool, const std::string& options = "") {
        build("debugged.c", "-I'" + (prefix() / "include").string() + "'");
        const Outcome outcome = ok(tapped("./debugged : -n 1 " + tool + " ./debugged",
                                          "-q --mca module all,clocksync " + options, 1));
        EXPECT_THAT(table("run.ranks").column("state"), ElementsAre("finished", "finished"));
        const Row sends =
            table("timing.calls").where("function", "MPI_Send").where("rank", "1").only();
        EXPECT_EQ(sends.at("site"), site("debugged.c", "send"));
        EXPECT_EQ(sends.at("calls"), "1");
        EXPECT_EQ(table("matching.messages").sum("bytes"), 2 << 20);
        EXPECT_EQ(table("probes.counters").sum("value"), 2);
        return outcome.out;
    }
};
class Memcheck : public Debugging {};

TEST_P(Debugging, GdbStopsInACallAndSeesTheProgramBehindIt) {
    EXPECT_THAT(
        debug("gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' "
              "-ex 'break MPI_Send' -ex 'break PMPI_Send' -ex run -ex backtrace -ex continue "
              "-ex backtrace -ex delete -ex continue"),
        testing::ContainsRegex("#0 [^\n]* PMPI_Send .*#[1-9] [^\n]* main [^\n]*debugged.c:14"
                               ".*exited normally"));
}

TEST_P(Memcheck, FindsNoError) {
    // valgrind 3.19 mistakes how the loader looks for $ORIGIN in a search path, such as
    // libstdc++'s.
    write("loader.supp", "{\nloader\nMemcheck:Addr8\nfun:strncmp\nfun:is_dst\n}\n");
    // Without hwloc's plugins, one of which leaks under MPI_Init.
    debug("env HWLOC_PLUGINS_PATH=none valgrind -q --error-exitcode=9 --leak-check=full --log-fd=1"
          " --suppressions=loader.supp",
          "--mca module_base_storage copy --mca module_clocksync_patience 1min");
}

MPITAP_ON_EACH_MPI(Debugging);
// Open MPI has errors of its own.
INSTANTIATE_TEST_SUITE_P(, Memcheck, testing::Values("mpich"));

TEST_F(Shell, WhatAJobLoadsMakesDoWithTheLibstdcxxOfGcc12) {
    const std::string imports =
        ok("objdump -T '" + prefix().string() + "'/lib/mpitap/* | grep UND").out;
    EXPECT_THAT(imports, HasSubstr("GLIBCXX_3.4.21"));
    EXPECT_THAT(imports, Not(testing::ContainsRegex("GLIBCXX_3.4.(3[1-9]|4.)[)]")));
    EXPECT_THAT(imports, Not(testing::ContainsRegex("CXXABI_1.3.(1[4-9]|2.)[)]")));
}

TEST_F(Shell, EntryLibraryNeedsLibcAlone) {
    EXPECT_EQ(ok("readelf -d '" + (prefix() / "lib/libmpitap.so").string() +
                 "' | awk '/NEEDED/ {print $NF}'")
                  .out,
              "[libc.so.6]\n");
}

} // namespace
} // namespace mpitap::test
