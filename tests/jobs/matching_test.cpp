// Pairs and waits, against what the programs themselves know.
#include "tests/support/seeds.hpp"
#include "tests/support/shell.hpp"

#include <sstream>

namespace mpitap::test {
namespace {

using testing::Each;
using testing::EndsWith;

class Matching : public Job {};

TEST_P(Matching, SeededTrafficPairsAsTheLibraryDid) {
    build("envelopes.c", "-O0");
    for (const int seed : seeds(2)) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        const Outcome outcome =
            ok("rm -rf out; " + tapped("./envelopes " + std::to_string(seed), "--trace", 3));
        std::map<std::string, std::string> truth, found;
        std::istringstream lines(ok("cat truth-*").out);
        for (std::string size, line; lines >> size >> line;)
            truth[size] = line;
        const Rows messages = table("matching.messages");
        for (const Row& message : messages)
            found[message.at("bytes")] = message.at("receive_site");
        EXPECT_EQ(truth.size(), 480);
        EXPECT_EQ(found, truth);
        EXPECT_THAT(messages.column("certain"), Each("true"));
        EXPECT_EQ(table("matching.unreceived").only().at("send_site"), site("envelopes.c", "lost"));
        EXPECT_THAT(outcome.err, HasSubstr("Matched 480 of 481 messages"));
    }
}

TEST_P(Matching, SaysWhereOrderIsNotGuaranteed) {
    build("doubts.c");
    ok(tapped("./doubts", "--trace"));
    const Rows messages = table("matching.messages");
    const auto doubts = [&](const std::string& tag) {
        return messages.where("tag", tag).column("doubt");
    };
    EXPECT_THAT(messages.where("certain", "true").column("tag"), ElementsAre("1", "2"));
    EXPECT_THAT(doubts("3"), ElementsAre("overtaking is allowed"));
    EXPECT_THAT(doubts("4"), ElementsAre("overtaking is allowed"));
    EXPECT_THAT(doubts("5"), ElementsAre("threads raced", "threads raced"));
}

TEST_P(Matching, CancelledAndTruncatedMessagesShiftNoPair) {
    build("mishaps.c");
    const Outcome outcome = ok(tapped("./mishaps", "--trace", 1));
    const bool cancelled = outcome.out == "cancelled 1\n";
    const Rows messages = table("matching.messages").where("certain", "true");
    EXPECT_EQ(messages.where("receive_site", site("mishaps.c", "next")).only().at("bytes"),
              cancelled ? "2" : "1");
    EXPECT_EQ(messages.where("receive_site", site("mishaps.c", "whole")).only().at("bytes"), "4");
    EXPECT_THAT(outcome.err, HasSubstr(cancelled ? "Matched 3 of 3" : "Matched 4 of 4"));

    ok("rm -r out; " + tapped("./mishaps free", "--trace", 1));
    EXPECT_THAT(table("matching.messages").where("tag", "1").column("certain"), Each("false"));
}

TEST_P(Matching, EveryMessageOfTheOtherProgramsHasItsReceive) {
    for (const std::string program :
         {"persistent.c", "threads.c", "null_requests.c", "fortran_f08.f90", "polling_flood.c"}) {
        build(program, "", "app");
        ok("rm -rf out; " + tapped("./app", "--trace"));
        const Rows messages = table("matching.messages"), sent = table("transport.peers");
        EXPECT_EQ(messages.size(), sent.sum("messages")) << program;
        EXPECT_EQ(messages.sum("bytes"), sent.sum("bytes")) << program;
    }
}

TEST_P(Matching, PlantedDelaysAreRecovered) {
    const std::map<std::string, std::string> kinds{{"receiver", "late_receiver"},
                                                   {"everyone", "collective"},
                                                   {"root", "collective"},
                                                   {"fence", "rma"},
                                                   {"epoch", "rma"},
                                                   {"lock", "rma"}};
    build("delays.c", "-O0");
    const Outcome outcome = ok(tapped("./delays", "--trace", 3));
    const Rows causes = table("waits.causes");
    std::istringstream lines(outcome.out);
    std::string name, waiter, late;
    for (double seconds = 0; lines >> name >> waiter >> late >> seconds;) {
        const Rows found = causes.where("rank", waiter)
                               .where("site", site("delays.c", name))
                               .where("kind", kinds.contains(name) ? kinds.at(name) : "late_sender")
                               .where("cause_rank", late)
                               .where("cause_site", site("delays.c", name + "_cause"));
        EXPECT_NEAR(found.sum("seconds"), seconds, seconds * 0.05) << name;
    }
    EXPECT_EQ(occurrences(outcome.out, "\n"), 14);
    EXPECT_THAT(table("matching.messages").column("certain"), Each("true"));
}

TEST_P(Matching, ReportEndsInTheCulprit) {
    ok("mpicc." + GetParam() + " -g -O2 '" + source("contrib/examples/halo.c").string() +
       "' -o halo");
    ok(tapped("./halo", "--trace"));
    const std::string report = ok("mpitap report out").out;
    EXPECT_THAT(report, HasSubstr("\n  rank 0 waited "));
    EXPECT_THAT(report, EndsWith(" at halo.c:16 for rank 1, which sent late from halo.c:14\n"));

    const Rows path = table("waits.critical_path");
    const double elapsed = std::stod(table("run.ranks").at(1).at("seconds"));
    EXPECT_NEAR(path.sum("seconds"), elapsed, elapsed * 0.1);
    EXPECT_GT(path.where("rank", "1").sum("seconds"), path.where("rank", "0").sum("seconds"));
}

TEST_P(Matching, DerivesQueueDepth) {
    write("flood.c", R"(#include <mpi.h>
#include <unistd.h>
int main(int argc, char** argv) {
    int me;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    usleep(me * 300000);
    for (int i = 0; i < 12; i++)
        me ? MPI_Recv(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
           : MPI_Send(&i, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    usleep(10000);
    return MPI_Finalize();
})");
    ok("mpicc." + GetParam() + " flood.c -o flood; " + tapped("./flood", "--mca module eventlog"));
    const auto depths = table("matching.depth").where("rank", "1").column("unexpected");
    EXPECT_THAT(depths, testing::Contains("12"));
    EXPECT_EQ(depths.back(), "0");
}

MPITAP_ON_EACH_MPI(Matching);

} // namespace
} // namespace mpitap::test
