// Each finding has a program that provokes it, and a healthy twin that does not.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::Ge;
using testing::Le;

/// A loaded machine adds waiting of its own, which this leaves out.
const std::string planted_only = "out --mca analysis_findings_threshold 15";

double figure(const Row& row, const std::string& column) {
    return std::stod(row.at(column));
}

class Findings : public Job {
protected:
    void SetUp() override { build("faults.c"); }

    Rows after(const std::string& command) const {
        ok("rm -rf out; " + command);
        return table("findings.list");
    }
    Rows of(const std::string& arguments, const std::string& options = "", int ranks = 2) const {
        return after(tapped("./faults " + arguments, "-q " + options, ranks));
    }
    std::vector<std::string> planted() const {
        return table("findings.list", planted_only).column("finding");
    }
    std::string report() const { return ok("mpitap report out").out; }
    static std::string at(const std::string& mark) { return site("faults.c", mark); }

    /// Two ranks with their own options of `mpitap run`.
    std::string mixed(const std::string& fault, const std::string& first,
                      const std::string& second) const {
        const std::string program = " -- ./faults " + fault;
        return mpiexec(1) + "mpitap run -o out " + first + program + " : -n 1 mpitap run -o out " +
               second + program;
    }
};

TEST_P(Findings, LoadImbalanceAndItsEfficiencies) {
    const Row found = of("imbalance").where("finding", "load_imbalance").only();
    EXPECT_EQ(found.at("site"), at("step"));
    EXPECT_EQ(found.at("on"), "rank 0");
    EXPECT_THAT(found.at("evidence"), HasSubstr("Rank 1 computes"));
    EXPECT_THAT(figure(found, "seconds"), DoubleNear(8 * 0.075 / 2, 0.1));
    EXPECT_THAT(planted(), ElementsAre("load_imbalance"));
    EXPECT_THAT(report(), ContainsRegex("^faults: 2 ranks[^\n]*\n\nFindings\n  1. Load imbalance"));

    const Row efficiency = table("findings.efficiency").only();
    EXPECT_NEAR(figure(efficiency, "load_balance"), 62.5, 5);
    EXPECT_THAT(figure(efficiency, "communication_efficiency"), AllOf(Ge(70), Le(100)));
    EXPECT_NEAR(100 * figure(efficiency, "parallel_efficiency"),
                figure(efficiency, "load_balance") * figure(efficiency, "communication_efficiency"),
                0.01);

    EXPECT_THAT(of("imbalance mended").where("finding", "load_imbalance"), IsEmpty());
    EXPECT_GT(figure(table("findings.efficiency").only(), "load_balance"), 90);
}

TEST_P(Findings, LateRank) {
    const Row found = of("late").where("finding", "late_rank").only();
    EXPECT_EQ(found.at("site"), at("late"));
    EXPECT_THAT(found.at("evidence"), HasSubstr("Rank 1 spends"));
    EXPECT_THAT(figure(found, "seconds"), DoubleNear(0.25, 0.08));
    EXPECT_THAT(planted(), ElementsAre("late_rank"));

    EXPECT_THAT(of("late mended"), IsEmpty());
    EXPECT_THAT(report(), HasSubstr("Findings\n  Nothing was found.\n  Parallel efficiency"));
}

TEST_P(Findings, LogNamesTheLineThatARankIsLateFor) {
    const Row found = of("late", "--trace", 3).where("finding", "late_rank").only();
    EXPECT_EQ(found.at("on"), "ranks 0-1");
    EXPECT_THAT(found.at("next_step"),
                HasSubstr("rank 2 does before MPI_Send at " + at("late_send")));
}

TEST_P(Findings, RanksLateInTurnThoughTheirTotalsAreEven) {
    for (const std::string options : {"", "--trace"}) {
        const Row found = of("turns", options).where("site", at("step")).only();
        EXPECT_EQ(found.at("finding"), "late_rank");
        EXPECT_THAT(figure(found, "seconds"), DoubleNear(0.3, 0.1));
        EXPECT_THAT(found.at("evidence"), HasSubstr(options.empty() ? "in turn" : at("step")));
    }
}

TEST_P(Findings, RanksLateInTurnForWindowsAndCommunicators) {
    for (const std::string fault : {"fences", "splits"}) {
        const Row found = of(fault).where("site", at(fault)).only();
        EXPECT_EQ(found.at("finding"), "late_rank");
        EXPECT_GT(figure(found, "seconds"), 0.25);
    }
}

TEST_P(Findings, BothKindsOfWaitingAtALineNameAllWhoWait) {
    EXPECT_EQ(of("imbalance,turns").where("site", at("step")).only().at("headline"),
              "ranks 0-1 waiting in MPI_Allreduce at " + at("step"));
}

TEST_P(Findings, AFurtherJobHidesNothing) {
    const std::string job = mpiexec(2) + "./faults ";
    const Rows found =
        after("mpitap run -q -o out -- sh -c '" + job + "turns,leak_sends; " + job + "exchange'");
    EXPECT_THAT(table("run.notes").column("lacks"), ElementsAre("nothing"));
    EXPECT_THAT(found.column("finding"), AllOf(Contains("late_rank"), Contains("leaked_requests")));
}

TEST_P(Findings, AThreadThatOnlyAsksIsNoCaller) {
    EXPECT_EQ(of("helper,late").where("finding", "late_rank").only().at("site"), at("late"));
    EXPECT_EQ(table("run.threads").size(), 4);
    EXPECT_THAT(report(), Not(HasSubstr("summed over the threads")));
}

TEST_P(Findings, APartialRunSaysSo) {
    of("exchange");
    ok("rm out/rank-1.tap");
    EXPECT_THAT(table("run.notes").column("lacks"), ElementsAre("ranks"));
    EXPECT_THAT(report(),
                AllOf(HasSubstr("faults: 1 of 2 ranks on 1 host"),
                      HasSubstr("Waiting could not be looked for: nothing was recorded on rank 1."),
                      HasSubstr("Efficiency is unknown")));
}

TEST_P(Findings, PersistentMessagesHaveTheirOwnSize) {
    const std::string all = "out --mca analysis_findings_threshold 0";
    of("persistent");
    EXPECT_THAT(table("findings.list", all).where("finding", "tiny_messages").only().at("evidence"),
                HasSubstr("1500 messages of 160 B"));
    of("persistent mended");
    EXPECT_THAT(table("findings.list", all).where("finding", "tiny_messages"), IsEmpty());
}

TEST_P(Findings, PollsWithSleepsBetween) {
    EXPECT_EQ(of("dozing").where("finding", "busy_polling").only().at("site"), at("dozing"));
}

TEST_P(Findings, TinyMessages) {
    const Row found = of("tiny").where("finding", "tiny_messages").only();
    EXPECT_EQ(found.at("site"), at("tiny"));
    EXPECT_THAT(found.at("evidence"), HasSubstr("160000 messages of 4 B"));
    EXPECT_THAT(of("tiny mended").where("finding", "tiny_messages"), IsEmpty());
}

TEST_P(Findings, BusyPollingIsNotAlsoALateRank) {
    EXPECT_EQ(of("polling").where("finding", "busy_polling").only().at("site"), at("polling"));
    EXPECT_THAT(table("findings.list", planted_only).where("finding", "late_rank"), IsEmpty());
    EXPECT_THAT(planted(), Not(Contains("load_imbalance")));
    EXPECT_THAT(of("polling mended").where("finding", "busy_polling"), IsEmpty());
}

TEST_P(Findings, DeepQueueIsNotAlsoAFlood) {
    const Rows all = of("queue");
    const Row found = all.where("finding", "unexpected_queue").only();
    EXPECT_EQ(found.at("site"), at("queue"));
    EXPECT_EQ(found.at("on"), "rank 1");
    EXPECT_THAT(found.at("evidence"), ContainsRegex("^400[0-9] messages"));
    EXPECT_THAT(all.where("finding", "tiny_messages"), IsEmpty());
    EXPECT_THAT(of("queue mended").where("finding", "unexpected_queue"), IsEmpty());
}

TEST_P(Findings, FlushAfterEveryPut) {
    EXPECT_EQ(of("flush").where("finding", "flush_per_put").only().at("site"), at("flush"));
    of("flush mended");
    EXPECT_THAT(table("findings.list", "out --mca analysis_findings_threshold 0").column("finding"),
                Not(Contains("flush_per_put")));
}

TEST_P(Findings, TcpWithinAHost) {
    const Row found =
        after("UCX_TLS=tcp,self OMPI_MCA_btl=tcp,self " + tapped("./faults exchange", "-q"))
            .where("finding", "local_tcp")
            .only();
    EXPECT_EQ(found.at("function"), "MPI_Sendrecv_replace");
    EXPECT_THAT(found.at("evidence"), HasSubstr("20 messages"));
    EXPECT_THAT(found.at("next_step"), HasSubstr(on_openmpi() ? "btl" : "UCX_TLS"));
    EXPECT_THAT(of("exchange").where("finding", "local_tcp"), IsEmpty());
}

TEST_P(Findings, RanksThatShareACore) {
    const auto on_cpus = [&](const std::string& machine, const std::string& second) {
        return after("HWLOC_SYNTHETIC='" + machine + "' mpitap run -q -o out -- " + mpiexec(1) +
                     "-bind-to none taskset -c 0 ./faults exchange : -n 1 taskset -c " + second +
                     " ./faults exchange");
    };
    const Rows all = on_cpus("core:2 pu:1", "0");
    const Row found = all.where("finding", "shared_cores").only();
    EXPECT_EQ(found.at("on"), "ranks 0-1");
    EXPECT_THAT(found.at("evidence"), HasSubstr("one of 2 ranks that are confined to 1 core."));
    EXPECT_THAT(figure(found, "share"), AllOf(Ge(25), Le(75)));
    EXPECT_THAT(on_cpus("core:2 pu:1", "1").where("finding", "shared_cores"), IsEmpty());
    EXPECT_THAT(on_cpus("core:1 pu:2", "1").where("finding", "shared_cores"), IsEmpty());
    EXPECT_EQ(on_cpus("core:2 pu:2", "1").where("finding", "shared_cores").size(), 1);
}

TEST_P(Findings, LeakedRequests) {
    for (const auto& [fault, mark, count] : {std::tuple("leak_receives", "a", "4 requests"),
                                             std::tuple("leak_sends", "b", "10 requests")}) {
        const Row found = of(fault).where("finding", "leaked_requests").only();
        EXPECT_EQ(found.at("site"), at(mark));
        EXPECT_EQ(found.at("seconds"), "");
        EXPECT_THAT(found.at("evidence"), HasSubstr(count));
    }
    EXPECT_THAT(of("leak_receives,leak_sends mended").where("finding", "leaked_requests"),
                IsEmpty());
}

TEST_P(Findings, NothingIsClaimedFromAbsentFigures) {
    EXPECT_THAT(of("paused").where("finding", "load_imbalance"), IsEmpty());
    EXPECT_THAT(planted(), IsEmpty());
    EXPECT_EQ(table("findings.efficiency").only().at("ranks"), "1");

    EXPECT_THAT(after(mixed("imbalance", "", "--mca module queues")), IsEmpty());
    const std::string text = report();
    EXPECT_THAT(text, HasSubstr("without the modules timing on 1 rank"));
    EXPECT_THAT(text, HasSubstr("for the mean rank, over 1 of 2 ranks"));
    EXPECT_THAT(text, ContainsRegex("MPI took [6-9][0-9]\\.[0-9]%"));
    EXPECT_THAT(text, ContainsRegex("\n +1  [^ ]+ +- +- +-\n"));
}

MPITAP_ON_EACH_MPI(Findings);

class Summary : public Findings {};

TEST_P(Summary, CallsFromACallbackCountOnce) {
    of("callback");
    EXPECT_THAT(report(), ContainsRegex("MPI took (4[5-9]|5[0-9]|6[0-4])\\.[0-9]%"));
    EXPECT_GT(figure(table("findings.efficiency").only(), "load_balance"), 90);
}

TEST_P(Summary, StakesAreRankedAndFitInTheRun) {
    const Rows found = of("imbalance,late,polling,queue,flush,leak_receives",
                          "--mca analysis_findings_threshold 0");
    ASSERT_GE(found.size(), 3);
    EXPECT_EQ(found.back().at("finding"), "leaked_requests");
    double shares = 0;
    for (std::size_t i = 0; i + 1 < found.size(); ++i) {
        shares += figure(found[i], "share");
        EXPECT_LE(figure(found[i], "seconds"), figure(found[i > 0 ? i - 1 : 0], "seconds"));
    }
    EXPECT_LE(shares, 100 - figure(table("findings.efficiency").only(), "parallel_efficiency") + 1);
}

TEST_P(Summary, MeanOfRunsHasTheSameSections) {
    double stake = 0;
    for (const std::string name : {"first", "second"}) {
        stake +=
            figure(of("imbalance,exchange", "--trace").where("site", at("step")).only(), "seconds");
        ok("mv out " + name);
    }
    ok("mpitap mean -o out first second");
    EXPECT_NEAR(figure(table("findings.list").where("site", at("step")).only(), "seconds"),
                stake / 2, 1e-6);
    const std::string text = report();
    for (const char* part : {"1. Load imbalance", "Parallel efficiency", "MPI took", "By call site",
                             "Point-to-point: 20 messages", "Who made whom wait"})
        EXPECT_THAT(text, HasSubstr(part));
    EXPECT_THAT(text, ContainsRegex("MPI_Allreduce [^\n]*% +16 "));
    EXPECT_THAT(text, Not(HasSubstr("analysis failed")));
}

TEST_P(Summary, ManyRanksAndManyFindingsFitAScreen) {
    after("UCX_TLS=tcp,self taskset -c 0,1 " +
          tapped("./faults late,polling,queue,flush,leak_receives"));
    ok("python3 '" + source("contrib/overhead/many_ranks.py").string() + "' out many 300");
    const std::string lenient = "many --mca analysis_findings_threshold 0";
    const std::string text = ok("mpitap report " + lenient).out;
    EXPECT_GT(table("findings.list", lenient).size(), 5);
    EXPECT_EQ(occurrences(text, "Next: "), 5);
    EXPECT_LE(occurrences(text, "\n"), 58) << text;
    EXPECT_THAT(text, Not(ContainsRegex("[^\n]{101}")));
}

INSTANTIATE_TEST_SUITE_P(, Summary, testing::Values("mpich"));

} // namespace
} // namespace mpitap::test
