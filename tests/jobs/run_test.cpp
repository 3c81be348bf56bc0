// The three ways of launching, the run directory, and what survives a job's death.
#include "framework/store/read/rank_file.hpp"
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

using testing::Each;

class Launch : public Job {
protected:
    void SetUp() override { build("late.c"); }

    std::string inside(const std::string& options) const {
        return mpiexec() + "mpitap run " + options + " -- ./late";
    }
    std::string preloaded(const std::string& settings = "") const {
        return preload() + settings + " " + mpiexec() + "./late";
    }
    void expect_whole(const std::string& run_directory) {
        EXPECT_EQ(
            table("timing.calls", run_directory).where("function", "MPI_Barrier").sum("calls"),
            100);
        EXPECT_THAT(table("run.ranks", run_directory).column("rank"), ElementsAre("0", "1"));
    }
    std::vector<std::string> runs() const {
        std::vector<std::string> names;
        for (const auto& entry : fs::directory_iterator(directory))
            if (fs::exists(entry.path() / "job"))
                names.push_back(entry.path().filename());
        return names;
    }
};

TEST_P(Launch, SummaryGoesToStderrAndFitsAScreen) {
    const Outcome outcome = ok("mpitap run -- " + mpiexec() + "./late");
    EXPECT_EQ(outcome.out, "got 42\n");
    for (const std::string& part :
         {std::string("late: 2 ranks on 1 host"), std::string("By rank"),
          std::string("Apart from that: MPI_Init"), site("late.c", "MPI_Recv")})
        EXPECT_THAT(outcome.err, HasSubstr(part));
    EXPECT_LE(occurrences(outcome.err, "\n"), 45);
    EXPECT_THAT(runs(), ElementsAre(testing::StartsWith("mpitap-late-")));
}

TEST_P(Launch, TimesAgreeWithEachOtherAndWithTheSleep) {
    ok(tapped("./late"));
    const Rows calls = table("timing.calls");
    const double waited = calls.where("function", "MPI_Recv").sum("seconds");
    EXPECT_GT(waited, 0.2);
    EXPECT_LT(waited, table("run.ranks").where("rank", "0").sum("seconds"));
    const Row barrier = calls.where("function", "MPI_Barrier").where("rank", "0").only();
    EXPECT_LE(50 * std::stod(barrier.at("min_seconds")), std::stod(barrier.at("seconds")));
    EXPECT_GE(50 * std::stod(barrier.at("max_seconds")), std::stod(barrier.at("seconds")));

    const Rows histogram = table("timing.histogram");
    EXPECT_EQ(histogram.sum("count"), calls.sum("calls"));
    const Row bucket = histogram.where("function", "MPI_Recv").only();
    EXPECT_LT(std::stod(bucket.at("from_seconds")), 1.05 * waited);
    EXPECT_GT(std::stod(bucket.at("below_seconds")), 0.95 * waited);
}

TEST_P(Launch, JobsThatStartAtOnceStayApart) {
    const std::string outside = "mpitap run -- " + mpiexec() + "./late";
    ok(outside + " & " + outside + " & " + inside("") + " & " + inside("") + " & " + preloaded() +
       " & " + preloaded() + " & wait");
    ASSERT_EQ(runs().size(), 6U);
    for (const auto& name : runs())
        expect_whole(name);
}

TEST_P(Launch, ExistingRunIsNeverOverwritten) {
    ok(tapped("./late"));
    const std::string before = ok("cat out/* | md5sum").out;
    for (const std::string& command : {tapped("./late"), inside("-o out")}) {
        const Outcome refused = run(command);
        EXPECT_NE(refused.status, 0);
        EXPECT_THAT(refused.out, Not(HasSubstr("got 42")));
        EXPECT_EQ(occurrences(refused.err, "already holds a run"), 1) << refused.err;
    }
    const std::string both = preloaded("MPITAP_MCA_output=out");
    EXPECT_EQ(occurrences(ok(both + " & " + both + " & wait").err, "holds another run"), 2);
    expect_whole("out.2");
    expect_whole("out.3");
    EXPECT_EQ(ok("cat out/* | md5sum").out, before);
}

TEST_P(Launch, SeveralJobsUnderOneRunAreKeptApart) {
    ok("mpitap run -o out -- sh -c '" + mpiexec() + "./late; " + mpiexec() + "./late'");
    expect_whole("out");
    expect_whole("out/job-2");
}

TEST_P(Launch, RanksWithDifferentProgramsShareARun) {
    ok("cp late other; " + preload() + mpiexec(1) + "./late : -n 1 ./other");
    ASSERT_EQ(runs().size(), 1U);
    EXPECT_THAT(table("run.ranks", runs()[0]).column("program"), ElementsAre("late", "other"));
}

TEST_P(Launch, ArgumentNamedLikeALauncherIsNotOne) {
    build("phases.c");
    ok(mpiexec() + "mpitap run -o out -- ./phases flux mpirun.log mpiexec.mpich");
    EXPECT_THAT(table("run.ranks").column("state"), ElementsAre("finished", "finished"));
    ok(mpiexec() + "mpitap gather -o whole absent");
    ok(mpiexec() + "mpitap run -o named -- env ./phases mpiexec.mpich true 0");
    EXPECT_THAT(ok("mpitap report named").out, HasSubstr("2 ranks"));
    write("script", "exec ./phases 0 0 0");
    write("script.py", "import os; os.execl('./phases', 'phases', '0', '0', '0')");
    for (const std::string command :
         {"bash script --label 'mpirun test'", "/usr/bin/python3 script.py mpirun test"})
        EXPECT_THAT(ok("rm -r named; " + mpiexec() + "mpitap run -o named -- " + command +
                       " && mpitap report named")
                        .out,
                    HasSubstr("2 ranks"));
}

TEST_P(Launch, LauncherBehindAnyWrapperIsOneInAShellOfSeveralTasks) {
    build("phases.c");
    const std::string job = mpiexec() + "./phases 0 0 0";
    write("alone", "unset ${!SLURM@}; exec \"$@\"");
    for (const std::string& command :
         {"taskset ffffffff bash alone " + job, "bash alone sh -c '" + job + "'"})
        EXPECT_THAT(ok("rm -rf out; SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 "
                       "mpitap run -o out -- " +
                       command)
                        .err,
                    HasSubstr("phases: 2 ranks"));
}

TEST_P(Launch, RankWithoutMpitapIsNamed) {
    ok(mpiexec(1) + "mpitap run -o out -- ./late : -n 1 ./late");
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("no record of rank 1"));
}

TEST_P(Launch, EverythingSurvivesACrashOrAKill) {
    for (const std::string how : {"segv", "kill"}) {
        EXPECT_NE(run("rm -rf out; " + tapped("./late " + how)).status, 0);
        expect_whole("out");
        EXPECT_THAT(table("run.ranks").column("state"), Each("died"));
        const Row unfinished = table("timing.calls").where("function", "MPI_Recv").only();
        EXPECT_EQ(unfinished.at("calls"), "1");
        EXPECT_GT(std::stod(unfinished.at("seconds")), 0.05);
        EXPECT_EQ(unfinished.at("max_seconds"), "");
    }
}

TEST_P(Launch, RunningJobIsReadLikeAFinishedOne) {
    ok(tapped("./late hang") + R"( &
until mpitap report out --table timing.calls 2>/dev/null | grep -q MPI_Recv; do sleep 0.05; done
mpitap report out --table run.ranks --format csv >live; touch go; wait $!)");
    EXPECT_EQ(occurrences(read(directory / "live"), ",running,"), 2);
    EXPECT_THAT(table("run.ranks").column("state"), Each("finished"));
}

TEST_P(Launch, BadSettingUnderAPreloadIsSaidOnceAndTheProgramRunsOn) {
    const Outcome outcome = ok(preloaded("MPITAP_MCA_module=timng MPITAP_MCA_output=out"));
    EXPECT_EQ(outcome.out, "got 42\n");
    EXPECT_EQ(occurrences(outcome.err, "mpitap:"), 1);
    EXPECT_THAT(outcome.err, HasSubstr("did you mean 'timing'?"));
    EXPECT_THAT(run("mpitap report out").err, HasSubstr("did you mean 'timing'?"));
}

TEST_P(Launch, BadSettingInsideTheLauncherIsSaidOnce) {
    const Outcome outcome = run(inside("--mca modul timing"));
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(occurrences(outcome.err, "did you mean 'module'?"), 1) << outcome.err;
}

TEST_P(Launch, UnselectedPluginIsNotOpenedAndItsParametersArePassedOver) {
    build_plugin();
    const std::string settings = "SAMPLE_ANNOUNCE=1 MPITAP_MCA_mca_component_path=$PWD/plugins "
                                 "MPITAP_MCA_module_sample_note=x MPITAP_MCA_output=";
    EXPECT_EQ(ok(preloaded(settings + "out")).err, "");
    EXPECT_EQ(occurrences(ok(preloaded(settings + "alone MPITAP_MCA_module=sample")).err, "opened"),
              2);
    EXPECT_EQ(table("sample.counts", "alone").sum("entered"), 100);
    EXPECT_EQ(run("mpitap report alone --table timing.calls").status, 1);
}

TEST_P(Launch, SettingsReachTheRanksWithTheirSources) {
    write("a file.yaml", "module_timing_skip: [local, collective]\n");
    ok(tapped("./late", "--config 'a file.yaml' --mca module_base_heartbeat 20ms"));
    const Rows settings = table("run.parameters").where("rank", "1");
    EXPECT_EQ(settings.where("name", "module_base_heartbeat").only().at("source"), "command line");
    EXPECT_THAT(settings.where("name", "module_timing_skip").only().at("source"),
                testing::EndsWith("a file.yaml:1"));
    EXPECT_THAT(table("timing.calls").where("rank", "1").column("function"),
                ElementsAre("MPI_Finalize", "MPI_Init", "MPI_Send"));
}

TEST_P(Launch, StartsPausedWhenAsked) {
    ok(tapped("./late", "--mca module_base_paused yes"));
    EXPECT_THAT(table("timing.calls"), IsEmpty());
    EXPECT_GT(table("run.ranks").sum("paused_seconds"), 0.4);
}

TEST_P(Launch, NoModuleLeavesNoDirectory) {
    EXPECT_THAT(ok(tapped("./late", "--mca module none")).err, HasSubstr("no module is selected"));
    EXPECT_EQ(ok(preloaded("MPITAP_MCA_module=none")).err, "");
    EXPECT_THAT(runs(), IsEmpty());
}

TEST_P(Launch, RunStaysWhereTheProgramStarted) {
    build("wanderer.c");
    build("in_library.cpp", "-shared -fPIC", "library.so");
    ok("mkdir elsewhere; " + mpiexec() + "mpitap run -o out -- ./wanderer");
    ok(preload() + "MPITAP_MCA_output=too " + mpiexec() + "./wanderer");
    for (const char* name : {"out", "too"})
        EXPECT_THAT(table("timing.calls", name).where("function", "MPI_Allreduce").column("site"),
                    Each(site("in_library.cpp", "MPI_Allreduce")));
}

TEST_P(Launch, MistypedProgramClaimsNothing) {
    EXPECT_EQ(occurrences(run(mpiexec() + "mpitap run -o out -- ./typo").err, "cannot run"), 1);
    ok(inside("-o out"));
}

TEST_P(Launch, AllocationsShellIsNoRank) {
    write("job.sh", "unset ${!SLURM@}; " + mpiexec() + "./late");
    ok("SLURM_PROCID=0 SLURM_STEP_ID=4294967290 mpitap run -o out -- bash job.sh");
    expect_whole("out");
}

TEST_P(Launch, OuterCallKeepsItsTimeAndAnAbandonedOneGetsNone) {
    build("callbacks.c");
    run(tapped("./callbacks", "", 1));
    const Rows calls = table("timing.calls");
    EXPECT_GT(calls.where("function", "MPI_Comm_free").sum("seconds"), 0.1);
    EXPECT_EQ(calls.where("function", "MPI_Send").sum("seconds"), 0);
}

TEST_P(Launch, LibraryLoadedInAnothersPlaceHasItsOwnSites) {
    write("a.c", "#include <mpi.h>\nint work(void) { return !MPI_Barrier(MPI_COMM_WORLD); }");
    ok("cp a.c b.c; for l in a b; do mpicc." + GetParam() +
       " -g -shared -fPIC $l.c -o $l.so; done");
    build("reloader.c");
    ok(tapped("./reloader ./a.so ./b.so", "", 1));
    EXPECT_THAT(table("timing.calls").where("function", "MPI_Barrier").column("site"),
                ElementsAre("a.c:2", "b.c:2"));
}

MPITAP_ON_EACH_MPI(Launch);

TEST_F(Shell, RunEndsAsItsCommandDoesAndSaysWhyNothingWasRecorded) {
    const Outcome quiet = run("mpitap run -- sh -c 'echo -o --quiet'");
    EXPECT_EQ(quiet.status, 0);
    EXPECT_EQ(quiet.out, "-o --quiet\n");
    EXPECT_THAT(quiet.err, HasSubstr("no process called MPI_Init"));
    EXPECT_EQ(run("mpitap run -- sh -c 'exit 7'").status, 7);
    EXPECT_EQ(run("mpitap run -- no-such-program").status, 127);
    EXPECT_EQ(ok("mpitap run -- sh -c 'kill -TERM $$'; echo $?").out, "143\n");
    EXPECT_EQ(ok("ls -d mpitap-* 2>/dev/null | wc -l").out, "0\n");
}

TEST_F(Shell, RunPassesSignalsOn) {
    EXPECT_EQ(
        run(R"(mpitap run -- sh -c 'trap "exit 9" TERM; touch up; while :; do sleep 0.05; done' &
until [ -e up ]; do sleep 0.02; done; kill -TERM $!; wait $!)")
            .status,
        9);
}

TEST_F(Shell, SignalToTheGroupArrivesOnce) {
    write("count.sh",
          "trap 'echo got' USR1; touch up; for i in $(seq 40); do sleep 0.02 & wait; done");
    EXPECT_EQ(ok("setsid mpitap run -- bash count.sh & until [ -e up ]; do sleep 0.02; done\n"
                 "kill -USR1 -- -$!; wait $!")
                  .out,
              "got\n");
}

TEST_F(Shell, RanksOfALargeJobCopyTheirFilesLessOften) {
    write("dies.c", "#include <mpi.h>\n#include <signal.h>\n#include <unistd.h>\n"
                    "int main() { MPI_Init(0, 0); usleep(300000); raise(9); }");
    ok("mpicc.mpich -w dies.c -o dies");
    const auto last_copy = [&](const std::string& size) {
        run("FLUX_JOB_ID=1 FLUX_TASK_RANK=0 FLUX_JOB_SIZE=" + size + " mpitap run -o " + size +
            " --mca module_base_storage copy --mca module_base_copy_interval 10ms -- ./dies");
        const auto phase = store::RankFile(directory / size / "rank-0.tap").header().phase;
        ok("mpitap report " + size); // Clears the mapped file away.
        return phase;
    };
    EXPECT_EQ(last_copy("2"), store::Phase::running);
    EXPECT_EQ(last_copy("100000"), store::Phase::before_start);
}

TEST_F(Shell, RunNamesAStaticallyLinkedMpi) {
    write("built_in.c", "int PMPI_Init(void) { return 0; } int main(void) { return PMPI_Init(); }");
    EXPECT_THAT(ok("cc built_in.c -o app && mpitap run -- ./app").err, HasSubstr("statically"));
}

} // namespace
} // namespace mpitap::test
