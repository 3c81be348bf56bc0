// Jobs that hang, or only seem to, are killed with SIGKILL and then explained.
#include "tests/support/seeds.hpp"
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

using testing::Each;
using testing::StartsWith;

class Hang : public Job {
protected:
    void SetUp() override { build("stuck.c"); }

    /// Also defines `column TABLE NAME`.
    static std::string in_background(const std::string& job) {
        return job + R"( >/dev/null 2>&1 &
column() { mpitap report out --format csv --table $1 2>/dev/null |
    awk -F, -v name=$2 'NR == 1 { while ($(++i) != name) {} } NR > 1 { print $i }'; }
)";
    }
    /// Starts the job, and waits until each rank has spent a while in its last call.
    std::string start(const std::string& how, int ranks) const {
        return in_background(tapped("./stuck " + how, "-q", ranks)) +
               "until [ $(column run.ranks seconds | grep -c .) = " + std::to_string(ranks) +
               " ]; do sleep 0.1; done; sleep 1.2\n";
    }
    /// Open MPI's launcher sometimes stays for ever when a rank is killed inside MPI_Finalize.
    static std::string kill() {
        return R"(
kill -KILL $(column run.ranks pid)
timeout 5 tail -s 0.05 --pid=$! -f /dev/null || kill -KILL $(cat /proc/$!/task/$!/children)
wait)";
    }

    Rows after_kill(const std::string& how, int ranks = 2) {
        ok(start(how, ranks) + kill());
        report = ok("mpitap report out | tr -s ' \n' ' '").out;
        return table("hang.blocked");
    }
    static std::string at(const std::string& mark) { return site("stuck.c", mark); }

    std::string report;
};

TEST_P(Hang, RingOfReceives) {
    const Rows blocked = after_kill("receive_receive", 3);
    EXPECT_THAT(blocked.column("waits_for"), ElementsAre("1", "2", "0"));
    EXPECT_THAT(blocked.column("site"), Each(at("receive")));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
    EXPECT_GT(std::stod(blocked.at(0).at("seconds")), 0.5);
    EXPECT_THAT(report, StartsWith("Deadlock: rank 0 in MPI_Recv at " + at("receive") +
                                   " waits for rank 1 in"));
    EXPECT_THAT(report, HasSubstr("ranks 0-2: in MPI_Recv"));
    EXPECT_THAT(report, HasSubstr("from rank 1, tag 5 on MPI_COMM_WORLD"));
    EXPECT_THAT(report, HasSubstr("Posted receives: up to 1 on rank 0 at " + at("receive")));
    EXPECT_THAT(ok("mpitap report out --ranks 2").out, StartsWith("Deadlock: rank 0"));
}

TEST_P(Hang, ThreadLevelAloneHidesNothing) {
    EXPECT_THAT(after_kill("receive_receive multiple").column("deadlocked"),
                ElementsAre("true", "true"));
}

TEST_P(Hang, LargeSendsFacingEachOther) {
    const Rows blocked = after_kill("send_send");
    EXPECT_THAT(blocked.column("site"), ElementsAre(at("send"), at("send")));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
}

TEST_P(Hang, WaitallOnAFreedCommunicator) {
    const Rows blocked = after_kill("wrong_tag");
    EXPECT_THAT(blocked.column("waits_for"), ElementsAre("1", "0"));
    EXPECT_THAT(blocked.column("site"), Each(at("waitall")));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
    EXPECT_THAT(report, HasSubstr("MPI_Irecv at " + at("irecv") + " (from rank 1, tag 1 on pair)"));
}

TEST_P(Hang, MismatchedCollectives) {
    const Rows blocked = after_kill("mismatch");
    EXPECT_THAT(blocked.column("site"), ElementsAre(at("barrier"), at("bcast")));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
    EXPECT_THAT(report, HasSubstr("rank 1 called MPI_Bcast instead"));
}

TEST_P(Hang, RankAbsentFromACollective) {
    const Rows blocked = after_kill("absent", 3);
    EXPECT_THAT(blocked.column("waits_for"), ElementsAre("1", "any", "1"));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
    EXPECT_THAT(report, HasSubstr("ranks 0, 2: in MPI_Allreduce at " + at("allreduce")));
    EXPECT_THAT(report, HasSubstr("not yet entered by rank 1"));
}

TEST_P(Hang, PeerWentOnToFinalize) {
    const Rows blocked = after_kill("forgotten");
    EXPECT_THAT(blocked.column("function"), ElementsAre("MPI_Recv", "MPI_Finalize"));
    EXPECT_THAT(blocked.column("deadlocked"), Each("true"));
}

TEST_P(Hang, SlowRankIsNoDeadlock) {
    EXPECT_THAT(after_kill("slow", 3).column("deadlocked"), ElementsAre("false", "false"));
    EXPECT_THAT(report, HasSubstr("rank 2: outside MPI since MPI_Barrier"));
    EXPECT_THAT(report, StartsWith("Where the ranks were"));
    EXPECT_THAT(table("findings.list").where("finding", "late_rank"), IsEmpty());
}

TEST_P(Hang, SendToAComputingRankIsNoDeadlockHoweverLong) {
    EXPECT_EQ(after_kill("overlap", 3).at(1).at("waits_for"), "0 2");
    EXPECT_THAT(table("hang.blocked", "out --mca analysis_hang_patience 1ms").column("deadlocked"),
                ElementsAre("false", "false"));
}

TEST_P(Hang, UsedUpRequestMakesItLikelyButNotCertain) {
    EXPECT_THAT(after_kill("one_too_many").column("deadlocked"), ElementsAre("false", "false"));
    EXPECT_THAT(report, StartsWith("Stuck, unless"));
}

TEST_P(Hang, MismatchThatOneRankHasAlreadyLeft) {
    EXPECT_THAT(after_kill("gone_past").column("deadlocked"), ElementsAre("true", "true"));
    EXPECT_THAT(report, HasSubstr("rank 0 called MPI_Bcast instead"));
}

TEST_P(Hang, MessagesThatArriveDuringTheHangAreCounted) {
    after_kill("flooded");
    EXPECT_THAT(report, HasSubstr("Unexpected messages: up to 50 on rank 1"));
}

TEST_P(Hang, ReceivesThatNeverReturnArePostedButProbesAreNot) {
    after_kill("unanswered", 3);
    EXPECT_THAT(table("queues.depth").where("queue", "posted").column("peak"),
                ElementsAre("2", "0", "0"));
}

TEST_P(Hang, LongCollectiveIsNoDeadlock) {
    EXPECT_THAT(after_kill("long_collective").column("deadlocked"), ElementsAre("false", "false"));
    EXPECT_THAT(report, HasSubstr("all have entered"));
}

TEST_P(Hang, ThreadThatMayYetSendIsNoDeadlock) {
    EXPECT_THAT(after_kill("help_to_come").column("deadlocked"), ElementsAre("false", "false"));
    EXPECT_THAT(report, StartsWith("Stuck, unless"));
}

TEST_P(Hang, PollingShowsWhatFor) {
    const Rows blocked = after_kill("polling");
    EXPECT_THAT(blocked.column("waits_for"), ElementsAre("1", "0"));
    EXPECT_THAT(blocked.column("deadlocked"), Each("false"));
}

TEST_P(Hang, TopShowsALiveJobAndLeavesWithIt) {
    const std::string views =
        ok(start("receive_receive", 2) + "mpitap top out -n 2 -i 300ms" + kill()).out;
    EXPECT_EQ(occurrences(views, "Deadlock: rank 0"), 2);
    EXPECT_THAT(views, HasSubstr("since the last view"));
    EXPECT_THAT(views,
                testing::ContainsRegex("1 +running +(99|100)\\.[0-9]% +0 .*MPI_Recv at stuck"));
    EXPECT_THAT(ok("mpitap top out").out, HasSubstr("died"));
}

TEST_P(Hang, RandomWaitsHaveTheirKnownDeadlockedSet) {
    build("random_hang.c");
    for (const int seed : seeds(1)) {
        const int ranks = 8 - seed % 6;
        ok("rm -rf out truth-*; ranks=" + std::to_string(ranks) + "\n" +
           in_background(tapped("./random_hang " + std::to_string(seed),
                                "-q --mca module_base_heartbeat 20ms", ranks)) +
           R"(until [ $(ls truth-* | wc -l) = $ranks ]; do sleep 0.1; done
until [ $(column hang.blocked seconds | awk '$1 > 0.3' | wc -l) = $(cat truth-* | wc -l) ] &&
    ! column hang.blocked function | grep -q split; do sleep 0.1; done)" +
           kill());
        std::string found;
        for (const Row& row : table("hang.blocked", "out --mca analysis_hang_patience 10ms"))
            found += row.at("rank") + "|" + row.at("waits_for") + "|" + row.at("deadlocked") + "\n";
        EXPECT_EQ(found, ok("cat truth-*").out) << "seed " << seed;
    }
}

MPITAP_ON_EACH_MPI(Hang);

} // namespace
} // namespace mpitap::test
