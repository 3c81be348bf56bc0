// Jobs on several hosts: reaching their ranks, keeping jobs apart, and gathering their parts.
#include "framework/agent/handover.hpp"
#include "tests/support/cluster.hpp"

#include <csignal>
#include <random>

namespace mpitap::test {
namespace {

using testing::Each;
using testing::UnorderedElementsAre;

class Hosts : public ClusterJob {
protected:
    void SetUp() override { build("remote.c"); }

    void expect_whole(const std::string& run_directory, const std::vector<std::string>& hosts) {
        EXPECT_EQ(table("run.ranks", run_directory).column("host"), hosts) << run_directory;
        const Rows barriers = table("timing.calls", run_directory).where("function", "MPI_Barrier");
        EXPECT_EQ(barriers.sum("calls"), 100) << run_directory;
        EXPECT_THAT(barriers.column("site"), Each(site("remote.c", "MPI_Barrier")));
    }
    void expect_whole(const std::string& run_directory) {
        expect_whole(run_directory, {"node2", "node3"});
    }

    void write_script(const std::string& name, const std::string& commands) const {
        write(name, "#!/bin/bash\n" + commands + "\n");
        fs::permissions(directory / name, fs::perms::owner_all);
    }

    /// Waits until rank 0 of `remote hang` is in its receive.
    static std::string await_hang(const std::string& run_directory = "out") {
        return "\nuntil mpitap report " + run_directory +
               " --table timing.calls 2>/dev/null | grep -q MPI_Recv; do sleep 0.05; done\n";
    }
    /// Copies each host's `$LOCAL/out` to a directory of the host's name.
    static std::string fetch(const std::string& hosts) {
        return "\nfor host in " + hosts + "; do ssh $host cp -r $LOCAL/out $PWD/$host; done\n";
    }

    const std::string far = mpiexec_on("node2,node3");
};

TEST_P(Hosts, BothFormsReachThemWithTheirSettings) {
    write("a file.yaml", "module_timing_skip: [local]\n");
    write_script("job.sh", "exec " + far + "./remote");
    const Outcome outcome =
        ok_inside(R"(MPITAP_MCA_module_base_heartbeat=20ms mpitap run -o 'a $b "c" 5%,=' )"
                  "--config 'a file.yaml' -- ./job.sh\n" +
                  far + "mpitap run -o inside -- ./remote");
    EXPECT_EQ(outcome.out, "received\nreceived\n");
    EXPECT_THAT(outcome.err, HasSubstr("remote: 2 ranks on 2 hosts"));
    ok("mv a*= out");
    expect_whole("out");
    expect_whole("inside");
    const Rows settings = table("run.parameters").where("rank", "1");
    EXPECT_EQ(settings.where("name", "module_base_heartbeat").only().at("value"), "20ms");
    EXPECT_EQ(settings.where("name", "module_timing_skip").only().at("value"), "local");
}

TEST_P(Hosts, ExitStatusAndSignalsPassThrough) {
    write_script("fail", "./remote; exit 7");
    write_script("catch", "trap 'touch got-$HOSTNAME' USR1; touch up-$HOSTNAME\n"
                          "until [ -e got-node2 -a -e got-node3 ]; do sleep 0.05; done; exit 0");
    const std::string signal = " &\nuntil [ -e up-node2 -a -e up-node3 ]; do sleep 0.05; done\n"
                               "kill -USR1 $!; wait $!; rm up-* got-node2 got-node3";
    for (const std::string& form : {"mpitap run -- " + far, far + "mpitap run -- "}) {
        EXPECT_EQ(run_inside(form + "./fail").status, 7) << form;
        ok_inside(form + "./catch" += signal);
    }
}

TEST_P(Hosts, OneWithoutMpitapStillRunsItsRankAndIsNamed) {
    const Outcome outcome = ok_inside("mkdir $LOCAL; cp -r '" + prefix().string() +
                                      "' $LOCAL/own; $LOCAL/own/bin/mpitap run -o out -- " +
                                      mpiexec_on("node1,node2") + "./remote");
    EXPECT_EQ(outcome.out, "received\n");
    EXPECT_THAT(outcome.err, HasSubstr("no record of rank 1"));
}

TEST_P(Hosts, JobsInTurnAndAtOnceStayApartAndAreNamed) {
    write_script("jobs.sh", far + "./remote; " + far + "./remote & " + far + "./remote & wait");
    ok_inside("mpitap run -o out -- ./jobs.sh");
    for (const char* job : {"out", "out/job-2", "out/job-3"})
        expect_whole(job);
    EXPECT_THAT(table("run.notes").column("note"),
                ElementsAre("2 more jobs have runs of their own: out/job-2, out/job-3"));
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("out/job-3"));
}

TEST_P(Hosts, PartsOnTheirOwnDisksMakeOneRun) {
    // node3 sees only the second job, and so takes it for the first.
    write_script("jobs.sh", mpiexec_on("node1,node2") + "./remote; " + far + "./remote");
    ok_inside("mpitap run --trace -o $LOCAL/out -- ./jobs.sh\n"
              "for host in node3 node2 node1; do\n"
              "    ssh $host mpitap gather -o $PWD/at-once $LOCAL/out &\n"
              "done; wait" +
              fetch("node1 node2 node3"));
    ok("mpitap gather -o out node1 node3 node2");
    expect_whole("out", {"node1", "node2"});
    expect_whole("out/job-2");
    EXPECT_EQ(table("matching.messages", "out/job-2").size(), 1);
    EXPECT_THAT((std::vector{table("run.ranks", "at-once").column("host"),
                             table("run.ranks", "at-once/job-2").column("host")}),
                UnorderedElementsAre(ElementsAre("node1", "node2"), ElementsAre("node2", "node3")));
}

TEST_P(Hosts, PartsMayArriveOneByOneOrByPlainCopy) {
    for (const std::string& form :
         {"mpitap run -o $LOCAL/out -- " + far, far + "mpitap run -o $LOCAL/out -- "}) {
        ok_inside("rm -rf node? out copy; for host in node1 node2 node3; do ssh $host rm -rf "
                  "$LOCAL; done\n" +
                      form + "./remote" += fetch("node2 node3"));
        EXPECT_EQ(ok("mpitap gather -o out node2").err,
                  "mpitap: out has 1 rank of 2, and lacks rank 1\n");
        EXPECT_THAT(ok("mpitap report out").out, HasSubstr("no record of rank 1"));
        EXPECT_EQ(ok("mpitap gather -o out node3 node2").err, "mpitap: out has 2 ranks\n");
        expect_whole("out");
        ok("mkdir copy; cp -r node2/* copy; cp -r node3/* copy");
        expect_whole("copy");
    }
}

TEST_P(Hosts, GatherKeepsTheNewestAndTellsOfDeaths) {
    // The binary, the run and the mapped files are all on the ranks' hosts alone.
    ok_inside(
        "for host in node2 node3; do ssh $host \"mkdir $LOCAL; cp $PWD/remote $LOCAL\"; done\n" +
        far +
        "mpitap run -o $LOCAL/out --mca module_base_storage copy "
        "--mca module_base_copy_interval 1h -- $LOCAL/remote hang &\n"
        "until ssh node2 mpitap report $LOCAL/out --table timing.calls 2>/dev/null |"
        " grep -q MPI_Recv; do sleep 0.05; done" +
        fetch("node2 node3") + "kill $!; wait $! || true\n" + R"(
for host in node2 node3; do
    while ssh $host mpitap report $LOCAL/out --table run.ranks 2>&1 | grep -q running
    do sleep 0.05; done
done
mpitap gather -o out node2 node3
for host in node2 node3; do ssh $host mpitap gather -o $PWD/out $LOCAL/out; done)");
    const std::string newest = ok("md5sum out/*").out;
    ok("touch node?/*; mpitap gather -o out node2 node3");
    EXPECT_EQ(ok("md5sum out/*").out, newest);
    expect_whole("out");
    EXPECT_THAT(table("run.ranks").column("state"), Each("died"));
    EXPECT_EQ(table("hang.blocked").where("rank", "0").only().at("site"),
              site("remote.c", "MPI_Recv"));
}

TEST_P(Hosts, GatherInPlaceRescuesWhatWasNotCopiedOut) {
    ok_inside("mpitap run -o out --mca module_base_storage copy "
              "--mca module_base_copy_interval 1h -- " +
              far + R"(./remote hang &
until ssh node2 mpitap report $PWD/out --table timing.calls 2>/dev/null | grep -q MPI_Recv
do sleep 0.05; done; kill $!; wait $! || true)");
    EXPECT_THAT(table("timing.calls").where("function", "MPI_Recv"), IsEmpty());
    ok_inside(R"(while mpitap report out --table run.ranks | grep -q unknown; do
    for host in node2 node3; do ssh $host mpitap gather -o $PWD/out $PWD/out; done
done)");
    expect_whole("out");
    EXPECT_THAT(table("run.ranks").column("state"), Each("died"));
}

MPITAP_ON_EACH_MPI(Hosts);

/// Its mpiexec forwards only what it is told to.
class OpenMpiHosts : public Hosts {};

TEST_P(OpenMpiHosts, UsersOwnWaysOfForwardingStillWork) {
    write_script("show", "echo $HOSTNAME $A ${B:-none} $(basename -a ${LD_PRELOAD//:/ }) >>seen\n"
                         "exec ./remote");
    write("apps", "-host node2 -n 1 -x A=3 ./show\n-host node3 -n 1 -x A=4 ./show\n");
    write("tune", "-x A=6\n");
    const std::string launcher = "mpiexec.openmpi -bind-to none ";
    const auto seen = [&](const std::string& command) {
        ok_inside("rm -rf out seen; A=1 B=unasked mpitap run -q -o out -- " + command);
        expect_whole("out");
        return ok("sort seen").out;
    };
    EXPECT_EQ(seen(launcher + "-host node2 -n 1 -x A -x LD_PRELOAD=libm.so.6 ./show : "
                              "-host node3 -n 1 -x A=2 ./show"),
              "node2 1 none libmpitap.so libm.so.6\nnode3 2 none libmpitap.so\n");
    EXPECT_EQ(seen(launcher + "-host node2,node3 --app apps"),
              "node2 3 none libmpitap.so\nnode3 4 none libmpitap.so\n");
    EXPECT_EQ(seen(far + "--mca mca_base_env_list 'A=5;LD_PRELOAD' ./show"),
              "node2 5 none libmpitap.so\nnode3 5 none libmpitap.so\n");
    EXPECT_EQ(seen(far + "--tune tune ./show"),
              "node2 6 none libmpitap.so\nnode3 6 none libmpitap.so\n");
    write(".openmpi/mca-params.conf", "# orte_fork_agent = false\norte_fork_agent = env A=7\n");
    EXPECT_EQ(seen(far + "./show"), "node2 7 none libmpitap.so\nnode3 7 none libmpitap.so\n");
}

TEST_P(OpenMpiHosts, ProgramsAreFoundAndNamedAsWithoutMpitap) {
    write("name.c", "#include <stdio.h>\nint main(int count, char** words) { puts(words[0]); }");
    ok("mkdir far; cc -w name.c -o here; cp here far/there");
    const std::string job = mpiexec_on("node2") + "--index-argv-by-rank here : " +
                            "-host node3 -n 1 --path $PWD/far there | sort";
    const std::string plain = ok_inside(job).out;
    EXPECT_EQ(occurrences(plain, "here"), 2);
    EXPECT_EQ(ok_inside("mpitap run -- " + job).out, plain);
}

// Debian's MPICH cannot spawn.
TEST_P(OpenMpiHosts, SpawnedProcessesAreAJobOfTheirOwn) {
    build("spawner.c");
    const std::string launcher = "mpiexec.openmpi -bind-to none -host node1:1,node2:2 -n 1 ";
    ok_inside("mpitap run -o out -- " + launcher + "./spawner\n" + launcher +
              "mpitap run -o inside -- ./spawner mpitap run -o inside -- ./spawner\n" +
              "mkdir preloaded; cd preloaded; " + launcher + "-x " + preload() + "../spawner\n" +
              "mv mpitap-* run");
    for (const std::string parent : {"out", "inside", "preloaded/run"}) {
        const auto barriers = [&](const std::string& job) {
            return table("timing.calls", job).where("function", "MPI_Barrier").column("calls");
        };
        EXPECT_THAT(barriers(parent), ElementsAre("3"));
        EXPECT_THAT(barriers(parent + "/job-2"), ElementsAre("7", "7"));
        EXPECT_THAT(table("run.ranks", parent + "/job-2").column("host"), Each("node2"));
        EXPECT_THAT(ok("mpitap report " + parent).out, HasSubstr(parent + "/job-2 (spawned)"));
    }
}

INSTANTIATE_TEST_SUITE_P(, OpenMpiHosts, testing::Values("openmpi"));

class Srun : public Hosts {
protected:
    const std::string srun = srun_on("node2,node3");
};

TEST_P(Srun, BothFormsReachRanksWhateverIsExported) {
    write_script("show", "echo ${A:-none} ${B:-none} ${C:-none}; exec ./remote >/dev/null");
    write_script("prolog", "echo export C=3");
    write_script("job.sh", "SLURM_TASK_PROLOG=./prolog mpitap run -o batch -- ./steps.sh");
    write_script("steps.sh", srun + "--export=NONE ./show");
    const std::string shown =
        ok_inside("export A=1 B=2; mpitap run -o all -- " + srun + "./show\n" +
                  "mpitap run -o list -- salloc -w node2,node3 " + srun + "--export=A ./show\n" +
                  srun + "--export=NONE $(which mpitap) run -o inside -- ./show\n" +
                  "sbatch -Q -o log -w node2,node3 --wrap './job.sh; touch over'\n"
                  "until [ -e over ]; do sleep 0.05; done")
            .out;
    EXPECT_EQ(shown,
              "1 2 none\n1 2 none\n1 none none\n1 none none\nnone none none\nnone none none\n");
    EXPECT_THAT(read(directory / "log"), testing::StartsWith("none none 3\nnone none 3\n"));
    EXPECT_THAT(read(directory / "log"), HasSubstr("remote: 2 ranks on 2 hosts"));
    for (const char* name : {"all", "list", "inside", "batch"})
        expect_whole(name);
}

TEST_P(Srun, MpiexecInAnAllocationAndStepsStayApart) {
    write_script("steps.sh", "mpiexec." + GetParam() + " -bind-to none -n 2 ./remote; " + srun +
                                 "./remote; " + srun + "./remote; exit 7");
    EXPECT_EQ(run_inside("salloc -w node2,node3 -n 2 mpitap run -o out -- ./steps.sh").status, 7);
    for (const char* job : {"out", "out/job-2", "out/job-3"})
        expect_whole(job);
}

MPITAP_ON_EACH_MPI(Srun);

class Slurm : public Srun {};

TEST_P(Slurm, ExitStatusAndSignalsPassThrough) {
    for (const std::string& form :
         {"mpitap run -o out -- " + srun, srun + "mpitap run -o out -- "}) {
        EXPECT_EQ(run_inside("rm -rf out; " + form + "sh -c 'exit 7'").status, 7);
        EXPECT_EQ(run_inside("rm -rf out; " + form + "./remote hang &" +=
                             await_hang() + "kill -USR1 $!; wait $!")
                      .status,
                  128 + SIGUSR1);
    }
}

TEST_P(Slurm, SbatchUnderRunSaysWhereTheRunWillBe) {
    write_script("job.sh",
                 "until [ -e start ]; do sleep 0.05; done; " + srun + "./remote; touch over");
    const Outcome outcome =
        ok_inside("mpitap run -o out -- sbatch -w node2,node3 job.sh; touch start\n"
                  "until [ -e over ]; do sleep 0.05; done");
    EXPECT_THAT(outcome.err, HasSubstr("sbatch has only queued the job. Once it runs, read it "
                                       "with: mpitap report out."));
    expect_whole("out");
}

// Slurm looks at limits every 30 seconds, so the three jobs share one wait.
TEST_P(Slurm, JobsStoppedAtTheirTimeLimitsSayWhereTheyWere) {
    write_script("outside", "mpitap run -o outside.run -- " + srun + "./remote hang");
    write_script("inside", srun + "mpitap run -o inside.run -- ./remote hang");
    ok_inside("submit() { sbatch --parsable -w node2,node3 -n 2 -t 9 -o $1.log \"${@:2}\"; }\n"
              "outside=$(submit outside outside) inside=$(submit inside inside)\n"
              "warned=$(NODE_LOCAL=$LOCAL submit warned '" +
              source("contrib/cluster/job.sh").string() + "' nice ./remote hang)" +
              await_hang("outside.run") + await_hang("inside.run") +
              "until ssh node2 mpitap report $LOCAL/mpitap-$warned --table timing.calls "
              "2>/dev/null | grep -q MPI_Recv; do sleep 0.05; done\n"
              "scontrol update job $outside,$inside EndTime=now+2\n"
              "scontrol update job $warned TimeLimit=2; echo $outside,$inside,$warned >jobs");
    EXPECT_EQ(ok_inside("while squeue -h -j $(<jobs) | grep -q .; do sleep 0.2; done\n"
                        "mv mpitap-* warned.run; squeue -h -j $(<jobs) -t all -S i -o %T")
                  .out,
              "TIMEOUT\nTIMEOUT\nFAILED\n");

    const std::string where = "in MPI_Recv at " + site("remote.c", "MPI_Recv");
    for (const std::string job : {"outside", "inside", "warned"}) {
        expect_whole(job + ".run");
        EXPECT_THAT(ok("mpitap report " + job + ".run").out, HasSubstr(where));
    }
    for (const std::string job : {"outside", "warned"}) {
        EXPECT_THAT(read(directory / (job + ".log")), HasSubstr(where));
        EXPECT_THAT(table("run.ranks", job + ".run").column("state"), Each("died"));
    }
}

INSTANTIATE_TEST_SUITE_P(, Slurm, testing::Values("openmpi"));

class Gather : public Job {};

TEST_P(Gather, RefusesWhatIsNoPartOfTheSameJobAndWritesNothing) {
    build("remote.c");
    ok(tapped("./remote") + "; mv out other; " + tapped("./remote") + "; mkdir empty");
    const std::string before = ok("md5sum out/* other/*").out;
    const auto refusal = [&](const std::string& arguments) {
        const Outcome outcome = run("mpitap gather " + arguments);
        EXPECT_EQ(outcome.status, 1) << arguments;
        return outcome.err;
    };
    EXPECT_THAT(refusal("-o new out other"), HasSubstr("other and out are of different jobs"));
    EXPECT_THAT(refusal("-o other out"), HasSubstr("other and out are of different jobs"));
    EXPECT_THAT(refusal("-o new out empty"), HasSubstr("empty is not a run directory"));
    EXPECT_THAT(refusal("-o new out typo"), HasSubstr("typo does not exist"));
    ok("cp -r out forged; cp other/rank-1.tap forged");
    EXPECT_THAT(refusal("-o out forged"), HasSubstr("written by different processes"));
    ok("cp out/rank-1.tap forged; truncate -s 999 forged/rank-1.tap; : >forged/rank-0.tap\n"
       "mpitap gather -o out forged out");
    EXPECT_EQ(ok("md5sum out/* other/*").out, before);
    EXPECT_FALSE(fs::exists(directory / "new"));

    ok("mpitap gather -o forged out; diff -r -x 'task-*' forged out");
    ok("cp -r '" + source("tests/runs/format-1").string() + "' old; mpitap gather -o new old");
    EXPECT_EQ(table("timing.calls", "new"), table("timing.calls", "old"));
}

INSTANTIATE_TEST_SUITE_P(, Gather, testing::Values("mpich"));

TEST(Handover, AnyVariablesComeBackAndNothingInBetweenMeansAnythingToAShell) {
    std::mt19937 random(7);
    const auto text = [&] {
        std::string bytes(random() % 6, '\0');
        for (char& byte : bytes)
            byte = random() % 2 == 0 ? "%=, 4"[random() % 5] : static_cast<char>(random());
        return bytes;
    };
    for (int round = 0; round < 2000; ++round) {
        agent::Variables variables(random() % 4);
        for (auto& variable : variables)
            variable = {text(), text()};
        const std::string word = agent::encode(variables);
        ASSERT_EQ(agent::decode(word), variables);
        ASSERT_EQ(word.find_first_of(" \t\n\"'`$\\!;&|<>()*?[]{}#"), std::string::npos) << word;
    }
}

} // namespace
} // namespace mpitap::test
