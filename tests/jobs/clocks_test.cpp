// Ranks whose clocks differ in known ways.
#include "tests/support/shell.hpp"

#include <sstream>

namespace mpitap::test {
namespace {

const std::string unshare = "unshare $([ $EUID = 0 ] || echo --map-root-user) ";

class Clocks : public Job {
protected:
    void SetUp() override {
        build("ticking.c");
        ok("mkdir plugins; c++ -std=c++20 -O1 -shared -fPIC -I'" + (prefix() / "include").string() +
           "' '" + source("tests/plugins/drifting.cpp").string() +
           "' -o plugins/mpitap_clock_drifting.so");
        write("far", "#!/bin/bash\nexport DRIFT_CHANGE=$1 "
                     "LD_PRELOAD=$LD_PRELOAD:$PWD/plugins/mpitap_clock_drifting.so\n"
                     "export MPITAP_MCA_mca_component_path=$PWD/plugins "
                     "MPITAP_MCA_clock=drifting\nexec \"${@:2}\"\n");
        fs::permissions(directory / "far", fs::perms::owner_all);
    }

    std::string launch(const std::string& in_front_of_rank_1, const std::string& program) const {
        return "mpiexec." + GetParam() + " --bind-to core -n 1 " + program + " : -n 1 " +
               in_front_of_rank_1 + " " + program;
    }
    Outcome record(const std::string& in_front, const std::string& how,
                   const std::string& options = "") const {
        return ok("rm -rf out; mpitap run -o out --trace " + options + " -- " +
                  launch(in_front, "./ticking " + how));
    }

    /// In microseconds: how far rank 1's marks are from where rank 0's say that they must be.
    double worst_error(const std::string& options = "") const {
        std::array<std::vector<std::pair<double, double>>, 2> possible; // Of true less traced time.
        for (std::size_t rank = 0; rank < 2; ++rank) {
            std::istringstream truth(read(directory / ("truth-" + std::to_string(rank))));
            std::istringstream traced(ok("mpitap export out " + options + " --ranks " +
                                         std::to_string(rank) +
                                         " | awk '/MPI_Comm_size/ { print $1 }'")
                                          .out);
            for (double before = 0, after = 0, at = 0; truth >> before >> after && traced >> at;)
                possible[rank].emplace_back(before / 1e3 - at * 1e6, after / 1e3 - at * 1e6);
        }
        EXPECT_EQ(possible[1].size(), 100);
        double worst = 0;
        for (std::size_t i = 0; i < possible[1].size(); ++i)
            worst = std::max({worst, possible[1][i].first - possible[0].at(i).second,
                              possible[0][i].first - possible[1][i].second});
        return worst;
    }

    Row clock_of_rank_1() const { return table("eventlog.clocks").where("rank", "1").only(); }
};

TEST_P(Clocks, MessagesRevealOffsetAndChangingDrift) {
    const Outcome outcome = record("./far 400e-6", "messages");
    EXPECT_LT(worst_error(), 5);
    EXPECT_EQ(clock_of_rank_1().at("basis"), "messages");
    EXPECT_NEAR(std::stod(clock_of_rank_1().at("offset")), 3, 1e-3);
    EXPECT_GT(std::stod(clock_of_rank_1().at("uncertainty")), 0);
    EXPECT_THAT(outcome.err, HasSubstr("clocks agree to about"));
    for (const Row& message : table("matching.messages"))
        ASSERT_LE(std::stod(message.at("sent_at")), std::stod(message.at("received_at")));
}

TEST_P(Clocks, SoDoBarriers) {
    record("./far -500e-6", "barriers");
    EXPECT_LT(worst_error(), 5);
}

TEST_P(Clocks, TimeNamespaceIsAnotherClock) {
    record(unshare + "--time --monotonic 5000", "messages", "--mca clock monotonic");
    EXPECT_EQ(clock_of_rank_1().at("basis"), "messages");
    EXPECT_LT(worst_error(), 5);
}

TEST_P(Clocks, SilentRanksNeedClocksync) {
    EXPECT_THAT(record("./far 0", "nothing", "--mca module all").err,
                HasSubstr("Too little went both ways"));
    EXPECT_EQ(clock_of_rank_1().at("uncertainty"), "");
    EXPECT_EQ(run("mpitap report out --table clocksync.samples").status, 1);

    record("./far 0", "nothing", "--mca module clocksync");
    EXPECT_EQ(clock_of_rank_1().at("basis"), "clocksync");
    EXPECT_EQ(table("clocksync.samples").size(), 2);
    EXPECT_LT(worst_error(), 5);
}

TEST_P(Clocks, ClocksyncMeasuresInCollectivesAndLeavesNoTrace) {
    record("./far 400e-6", "barriers",
           "--mca module all,clocksync --mca module_clocksync_interval 50ms");
    EXPECT_GT(table("clocksync.samples").size(), 10);
    EXPECT_THAT(table("transport.peers"), IsEmpty());
    EXPECT_LT(worst_error(), 5);
}

TEST_P(Clocks, RankWithoutClocksyncHangsNothing) {
    const Outcome outcome = record("env -u LD_PRELOAD", "barriers",
                                   "--mca module clocksync --mca module_clocksync_patience 200ms");
    EXPECT_THAT(outcome.err, HasSubstr("clocksync is off, as not every rank runs it"));
}

TEST_P(Clocks, CommandWritesAFileThatReadersAccept) {
    write("elsewhere", "#!/bin/sh\nhostname elsewhere && exec \"$@\"\n");
    const std::string far = unshare + "--uts sh elsewhere ./far 0";
    const std::string printed =
        ok(launch(far, "mpitap clocksync --duration 500ms --format csv -o clocks.json")).out;
    double offset = 0, drift = 0, round_trip = 0;
    char comma = 0;
    std::istringstream(printed.substr(printed.find("elsewhere,") + 10)) >> offset >> comma >>
        drift >> comma >> round_trip;
    EXPECT_NEAR(offset, 3, 1e-3);
    EXPECT_NEAR(drift, 200, 10);
    EXPECT_GT(round_trip, 0);

    record(far, "nothing");
    EXPECT_GT(worst_error(), 2.9e6);
    // This test's clock starts anew in each process, so its drift is not where the file has it.
    EXPECT_LT(worst_error("--clocks clocks.json"), 2000);
    write("wrong.json", "{\"clocks\": 3}");
    EXPECT_THAT(run("mpitap report out --clocks wrong.json").err,
                HasSubstr("wrong.json is not a file of 'mpitap clocksync'"));
}

MPITAP_ON_EACH_MPI(Clocks);

} // namespace
} // namespace mpitap::test
