// mpitap mean and mpitap diff
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

using testing::Each;
using testing::StartsWith;

class Compare : public Shell {
protected:
    /// The later build has its lines moved down by two, onto each other, and one more MPI_Bcast.
    void build(const std::string& name, const std::string& mpi, bool later,
               const std::string& flags = "-g") const {
        const std::string edit =
            later ? R"(s|/\* MORE \*/|\nMPI_Bcast(\&rank, 0, MPI_INT, 0, copy);|; 1s/$/\n/)" : "";
        ok("mkdir " + name + ".d && sed '" + edit + "' '" +
           source("tests/programs/phases.c").string() + "' >" + name + ".d/phases.c && mpicc." +
           mpi + " -O1 " + flags + " " + name + ".d/phases.c -o " + name);
    }

    void record(const std::string& run_name, const std::string& job,
                const std::string& options = "") const {
        ok("mpitap run -q -o " + run_name + " " + options + " -- mpiexec." + job);
    }

    static std::string moved(const std::string& mark, int lines = 2) {
        const std::string before = site("phases.c", mark);
        return "phases.c:" + std::to_string(std::stoi(before.substr(9)) + lines);
    }

    Rows site_times(const std::string& difference) const {
        return table("diff.changes", difference)
            .where("table", "timing.calls")
            .where("column", "seconds")
            .where("function", "MPI_Bcast");
    }

    void expect_slowdown_in_second_phase(const Outcome& outcome) const {
        const std::string lead = outcome.out.substr(outcome.out.find("\n  MPI_") + 3);
        EXPECT_THAT(
            lead.substr(0, lead.find('\n')),
            testing::AllOf(StartsWith("MPI_Bcast"), HasSubstr(moved("second") + " (was :")));
        const Rows times = site_times("d");
        for (const char* mark : {"first", "second", "third"})
            EXPECT_EQ(times.where("site", moved(mark)).only().at("site_before"),
                      site("phases.c", mark));
        EXPECT_EQ(times.front().at("site"), moved("second"));
        EXPECT_NEAR(std::stod(times.front().at("change")), 0.5, 0.15); // One rank of two waits.
        const Rows calls = table("timing.calls", "d").where("function", "MPI_Bcast");
        EXPECT_EQ(calls.where("site", moved("second")).sum("calls"), 0);
        EXPECT_EQ(calls.sum("calls"), 2);
        EXPECT_THAT(table("transport.collectives", "d").column("communicator"),
                    Each("MPI_Comm_dup at " + moved("dup", 1)));
    }
};

TEST_F(Compare, FindsASlowdownByLineBetweenTwoBuilds) {
    build("old", "mpich", false);
    build("new", "mpich", true);
    record("a", "mpich -n 2 ./old 20 20 20");
    record("b", "mpich -n 2 ./new 20 1020 20", "--mca module_queues_budget 2");
    const Outcome outcome = ok("mpitap diff -o d a b");
    expect_slowdown_in_second_phase(outcome);
    EXPECT_EQ(ok("rm -r a b && mpitap report d").out, outcome.out);
    EXPECT_EQ(table("diff.settings", "d").where("kind", "parameter").only().at("name"),
              "module_queues_budget");
}

TEST_F(Compare, FindsASlowdownByLineBetweenTheTwoMpis) {
    build("old", "mpich", false);
    build("new", "openmpi", true);
    record("a", "mpich -n 2 ./old 20 20 20");
    record("b", "openmpi --bind-to core -n 2 ./new 20 1020 20");
    expect_slowdown_in_second_phase(ok("mpitap diff -o d a b"));
    const Rows settings = table("diff.settings", "d");
    EXPECT_THAT(settings.where("name", "mpi").only().at("after"), HasSubstr("Open MPI"));
    EXPECT_THAT(settings.where("name", "rank 1").only().at("before"), HasSubstr("unbound"));
}

TEST_F(Compare, TellsANewCallFromItsLikeWithoutDebugInformation) {
    build("old", "openmpi", false, "");
    build("new", "openmpi", true, "");
    record("a", "openmpi -n 2 ./old 0 0 0", "--mca module timing,mpit");
    record("b", "openmpi -n 2 ./new 0 0 0", "--mca module timing,mpit");
    ok("mpitap diff -o d a b");
    EXPECT_THAT(table("diff.changes", "d").where("column", "bytes_sent").column("change"),
                Each("0"));
    EXPECT_THAT(table("diff.settings", "d").where("kind", "control"), IsEmpty());
}

TEST_F(Compare, ComparesTheMeanRankAcrossRankCountsAndWithoutDebugInformation) {
    build("app", "mpich", false);
    build("bare", "mpich", false, "");
    record("a", "mpich -n 2 ./app 0 0 0");
    record("b", "mpich -n 3 ./bare 0 0 0");
    ok("mpitap diff -o d a b");
    const Rows calls =
        table("diff.changes", "d").where("table", "timing.calls").where("column", "calls");
    EXPECT_THAT(calls.column("change"), Each("0"));
    EXPECT_THAT(calls.column("ranks_after"), Each("3"));
    EXPECT_THAT(table("timing.calls", "d").where("rank", "2").column("calls"), Each(""));
}

TEST_F(Compare, SaysWhetherAChangeExceedsTheSpreadAndFailsOnlyThen) {
    build("app", "mpich", false);
    record("a1", "mpich -n 1 ./app 100 0 0", "--trace");
    record("a2", "mpich -n 1 ./app 700 0 0", "--trace");
    record("near", "mpich -n 1 ./app 800 0 0");
    record("far", "mpich -n 1 ./app 2000 0 0");
    EXPECT_THAT(ok("mpitap mean -o usual a1 a2").out, HasSubstr("The mean of 2 runs"));
    const Row rank = table("run.ranks", "usual").only();
    EXPECT_NEAR(std::stod(rank.at("seconds")), 0.4, 0.1);
    EXPECT_NEAR(std::stod(rank.at("seconds_spread")), 0.424, 0.1);

    EXPECT_THAT(ok("mpitap diff --fail-above 10% usual near").out, HasSubstr("within the spread"));
    const Outcome slower = run("mpitap diff --fail-above 10% usual far");
    EXPECT_EQ(slower.status, 1);
    EXPECT_THAT(slower.out, HasSubstr("beyond the spread"));
    EXPECT_THAT(slower.err, HasSubstr("run.ranks.seconds grew by"));
    EXPECT_EQ(run("mpitap diff --fail-above 10% a1 near").status, 1);
    ok("mpitap diff --fail-above 10% far near && mpitap diff --fail-above 1000% near far");
    ok("mpitap diff --fail-above 0 --fail-on timing.calls.calls near far");
    EXPECT_THAT(run("mpitap diff --fail-above 5% --fail-on timing.calls.calls,nothing a1 a2").err,
                HasSubstr("no figure called 'nothing'"));
    ok("mpitap diff --fail-above 0% --fail-on 'queues.depth.peak,rma.targets.*' near far");
    EXPECT_THAT(run("mpitap diff --fail-above 0% --fail-on 'timing.calls.calls:MPI_Bcast " +
                    site("phases.c", "first") + "' near far")
                    .err,
                IsEmpty());

    ok("mpitap diff -o d usual far && mpitap diff -o e a1 a2 && mpitap mean -o both d e");
    for (const std::string result : {"usual", "d", "both"}) {
        for (const char* command : {"report", "report --list", "report --format json", "top",
                                    "report --table timing.histogram --format csv"})
            EXPECT_THAT(ok(std::string("mpitap ") + command + " " + result).out,
                        Not(HasSubstr("failed")));
        ok("run=" + result + "; mpitap diff $run $run");
        EXPECT_THAT(run("mpitap export " + result).err, HasSubstr("no event log"));
    }
}

TEST_F(Compare, RefusesWhatItCannotDoAndLosesNothing) {
    build("app", "mpich", false);
    record("a", "mpich -n 1 ./app 0 0 0");
    for (const char* limit : {"ten", "-5%", "0.1", "nan", "%", "''"})
        EXPECT_EQ(run(std::string("mpitap diff a a --fail-above ") + limit).status, 2) << limit;
    EXPECT_EQ(run("mpitap diff a a --format html -o page.html").status, 2);
    EXPECT_THAT(run("mpitap mean -o a a").err, HasSubstr("already holds a run"));
    EXPECT_THAT(run("mpitap mean -o m a missing; ls m").err,
                testing::AllOf(HasSubstr("missing does not exist"), HasSubstr("cannot access")));
    EXPECT_THAT(run("mpitap diff -o d a a >/dev/null; mpitap diff a d").err,
                HasSubstr("only one is a difference"));
    EXPECT_THAT(run("truncate -s -9 d/tables.cbor; mpitap report d").err,
                HasSubstr("d/tables.cbor is damaged"));

    run("mpitap run -o killed -- mpiexec.mpich -n 1 ./app"); // It crashes for want of arguments.
    const Outcome check = run("mpitap diff --fail-above 1000000% a killed");
    EXPECT_EQ(check.status, 1);
    EXPECT_THAT(check.err, HasSubstr("rank 0 of killed did not finish"));
    EXPECT_THAT(check.out,
                HasSubstr("rank\n  The times of rank 0 are of part of a run (finished -> died)."));
    record("half", "mpich -n 2 ./app 0 0 0");
    EXPECT_THAT(run("rm half/rank-1.tap; mpitap diff --fail-above 1000000% a half").err,
                HasSubstr("half has no record of 1 rank"));
}

} // namespace
} // namespace mpitap::test
