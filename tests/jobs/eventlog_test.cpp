// Keeping, losing, exporting and draining the event log.
#include "tests/support/shell.hpp"

#include <random>

namespace mpitap::test {
namespace {

using testing::Each;

/// Init, Comm_rank, Barrier and Finalize, beside a send and a receive in each round.
constexpr int rounds = 20000, calls = 2 * rounds + 4;

class EventLog : public Job {
protected:
    void SetUp() override { build("pingpong.c", "-O0"); }

    std::string recording(const std::string& options, const std::string& more = "") const {
        return "rm -rf out; " +
               tapped("./pingpong " + std::to_string(rounds) + more,
                      "--mca module eventlog --mca module_eventlog_size 16K " + options);
    }
    Row totals() const { return table("eventlog.totals").where("rank", "0").only(); }
    void expect_all_counted() const {
        EXPECT_GT(std::stoi(totals().at("lost")), 0);
        EXPECT_EQ(std::stoi(totals().at("events")) + std::stoi(totals().at("lost")), calls);
        EXPECT_EQ(lines("' MPI_'", "--ranks 0"), std::stoi(totals().at("events")));
    }
    int lines(const std::string& pattern, const std::string& options = "") const {
        return std::stoi(
            run("mpitap export out " + options + " | cut -d';' -f1 | grep -c " + pattern).out);
    }
};

TEST_P(EventLog, FlushLosesNothing) {
    ok(recording(""));
    EXPECT_EQ(totals().at("events"), std::to_string(calls));
    EXPECT_EQ(totals().at("lost"), "0");
    EXPECT_LT(fs::file_size(directory / "out/rank-0-thread-0.log"), calls * 10);
    EXPECT_EQ(lines("'mpitap flushed'"), table("eventlog.threads").sum("flushes"));
    const Rows messages = table("matching.messages");
    EXPECT_EQ(messages.where("certain", "true").size(), 2 * rounds);
    EXPECT_EQ(ok("mpitap report out --table matching.messages --format json | python3 -c "
                 "'import json, sys; print(len(json.load(sys.stdin)))'")
                  .out,
              "40000\n");
    ok("mpitap export out | tail -n +2 | sort -c -s -n -k1,1");

    const std::string causes = "mpitap report out --table waits.causes ";
    EXPECT_THAT(ok(causes).out, Not(HasSubstr("event log flush")));
    EXPECT_THAT(ok(causes + "--mca analysis_waits_flushes true").out, HasSubstr("event log flush"));
}

TEST_P(EventLog, DropKeepsTheFirst) {
    const Outcome outcome = ok(recording("--mca module_eventlog_full drop"));
    expect_all_counted();
    EXPECT_EQ(lines("MPI_Init"), 2);
    EXPECT_EQ(lines("MPI_Finalize"), 0);
    EXPECT_FALSE(fs::exists(directory / "out/rank-0-thread-0.log"));
    EXPECT_THAT(outcome.err, HasSubstr("the event log lacks"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("Never received")));
}

TEST_P(EventLog, OverwriteKeepsTheLatest) {
    const Outcome outcome = ok(recording("--mca module_eventlog_full overwrite"));
    expect_all_counted();
    EXPECT_EQ(lines("MPI_Init"), 0);
    EXPECT_EQ(lines("MPI_Finalize"), 2);
    EXPECT_THAT(table("matching.messages").column("certain"), Each("false"));
    EXPECT_THAT(outcome.err, HasSubstr("calls are missing from the log"));
}

TEST_P(EventLog, StopsAtTheUsersLimit) {
    EXPECT_THAT(ok(recording("--mca module_eventlog_limit 100K")).err,
                HasSubstr("module_eventlog_limit was reached"));
    EXPECT_LE(fs::file_size(directory / "out/rank-0-thread-0.log"), 100 << 10);
    expect_all_counted();
}

TEST_P(EventLog, StopsShortOfAFullDisk) {
    write("job", "mount -t tmpfs -o size=800K none small && cd small && cp ../pingpong . && " +
                     recording("") + "; df --output=avail . | tail -1; cp -r out ..");
    const Outcome outcome =
        ok("mkdir small; unshare $([ $EUID = 0 ] || echo --map-root-user) --mount sh job");
    EXPECT_THAT(outcome.err, HasSubstr("half of the disk's free space"));
    EXPECT_GT(std::stoi(outcome.out), 250);
    expect_all_counted();
}

TEST_P(EventLog, KilledJobReadsUpToItsLastEvent) {
    run(recording("", " kill"));
    EXPECT_EQ(table("matching.messages").size(), 2 * rounds);
    EXPECT_EQ(table("eventlog.totals").sum("lost"), 0);
    EXPECT_THAT(ok("mpitap export out | tail -1").out,
                HasSubstr("MPI_Barrier " + site("pingpong.c", "last") + " did not return"));
}

TEST_P(EventLog, FiltersByFunctionAndRank) {
    const Outcome outcome = ok(recording(
        "--mca module_eventlog_functions 'MPI_S*,collective' --mca module_eventlog_ranks 1"));
    EXPECT_EQ(table("eventlog.totals").only().at("rank"), "1");
    EXPECT_EQ(table("eventlog.totals").sum("events"), rounds + 1);
    EXPECT_THAT(outcome.err, HasSubstr("cannot be matched"));
    EXPECT_THAT(table("matching.unreceived"), IsEmpty());
    EXPECT_EQ(run(recording("--mca module_eventlog_ranks 3-1")).status, 2);
}

TEST_P(EventLog, FailedPollsAreOneRecordForEachSite) {
    write("polls.c", R"(#include <mpi.h>
int main(int argc, char** argv) {
    int flag;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Irecv(&argc, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    for (int i = 0; i < 300000; i++) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 1, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Send(&flag, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
})");
    ok("mpicc." + GetParam() + " polls.c -o polls; " + tapped("./polls", "--trace", 1));
    EXPECT_EQ(lines("'polled 300000 times'"), 2);
    EXPECT_LT(table("eventlog.totals").sum("bytes"), 1000);
}

TEST_P(EventLog, ShowsWhatHappensBelowTheInterface) {
    build("traffic.c");
    ok(tapped("./traffic", "--trace", 3));
    const std::string text = ok("mpitap export out").out;
    EXPECT_EQ(occurrences(text, "transport.rendezvous peer=2 bytes=1048576"), 1);
    EXPECT_THAT(text, HasSubstr("transport.single_copy"));
    EXPECT_THAT(text, HasSubstr("queues.unexpected depth="));
    EXPECT_THAT(text, HasSubstr("on MPI_Comm_split at " + site("traffic.c", "reversed")));
}

TEST_P(EventLog, CallsFromCallbacksAreInOrderAndNest) {
    build("callbacks.c");
    run(tapped("./callbacks", "--trace"));
    EXPECT_EQ(lines("'did not return'"), 4);
    ok("mpitap export out | tail -n +2 | sort -c -s -n -k1,1");
    ok("mpitap export out --format otf2 -o otf && otf2-print -Werror --silent otf/traces.otf2");
}

TEST_P(EventLog, ExportsByWindowAndRank) {
    ok(recording(""));
    const Rows messages = table("matching.messages").where("sender", "1");
    const std::string window = "--ranks 1 --from " + messages.at(100).at("sent_at") + "s --to " +
                               messages.at(199).at("sent_at") + "s";
    EXPECT_EQ(lines("MPI_Send", window), 100);

    const auto otf2 = [&](const std::string& options) {
        return ok("rm -rf otf; mpitap export out --format otf2 -o otf " + options +
                  " && otf2-print -Werror otf/traces.otf2")
            .out;
    };
    const std::string whole = otf2("");
    EXPECT_EQ(occurrences(whole, "\nMPI_SEND "), 2 * rounds);
    EXPECT_EQ(occurrences(whole, "\nMPI_RECV "), 2 * rounds);
    EXPECT_EQ(occurrences(whole, "\nENTER "), 2 * calls);
    EXPECT_EQ(occurrences(whole, "\nLEAVE "), 2 * calls);
    EXPECT_EQ(occurrences(otf2(window), "\nMPI_SEND "), 100);
    EXPECT_THAT(run("mpitap export out --format otf2 -o otf").err, HasSubstr("already exists"));

    // By Perfetto's field numbers: 47 starts an arrow, 48 ends one, and 44 is a counter's value.
    const std::string packets = ok("mpitap export out --format perfetto | protoc --decode_raw").out;
    EXPECT_EQ(occurrences(packets, "\n    47: "), 2 * rounds);
    EXPECT_EQ(occurrences(packets, "\n    48: "), 2 * rounds);
    EXPECT_EQ(occurrences(packets, "\n    9: 1\n"), occurrences(packets, "\n    9: 2\n"));
    EXPECT_GT(occurrences(packets, "\n    44: "), 0);
}

TEST_P(EventLog, ExportNamesWhatIsWrong) {
    ok(tapped("./pingpong 1"));
    EXPECT_THAT(run("mpitap export out").err, HasSubstr("--trace"));
    EXPECT_EQ(run("mpitap report out --table waits.causes").status, 1);
    ok(recording("") + "; echo mine >kept");
    for (const std::string options : {"--format csv -o kept", "--from 3", "--from 2s --to 1s",
                                      "--ranks x", "--format otf2", "-o out/rank-0.tap"})
        EXPECT_EQ(run("mpitap export out " + options).status, 2) << options;
    EXPECT_EQ(read(directory / "kept"), "mine\n");
    EXPECT_EQ(run("mpitap export out --ranks 5").status, 1);
    EXPECT_EQ(run("mpitap report out --format perfetto").status, 2);
}

TEST_P(EventLog, DamagedLogIsReadAsFarAsItCanBe) {
    ok(recording(""));
    const std::string whole = read(directory / "out/rank-0-thread-0.log");
    write("out/rank-0-thread-0.log", whole.substr(0, whole.size() / 2));
    expect_all_counted();

    std::mt19937 random(1);
    for (int trial = 0; trial < 8; ++trial) {
        std::string damaged = whole;
        for (int i = 0; i < 300; ++i)
            damaged[random() % damaged.size()] = static_cast<char>(random());
        write("out/rank-0-thread-0.log", damaged);
        ok("mpitap report out && mpitap export out >/dev/null && mpitap export out --format "
           "perfetto >/dev/null");
    }
}

TEST_P(EventLog, ProgramDrainsItsOwnLogAndReadsARun) {
    setenv("PKG_CONFIG_PATH", (prefix() / "lib/pkgconfig").c_str(), 1);
    build("drain.c", "-O0 $(pkg-config --cflags --libs mpitap-eventlog)");
    const std::string all = "20000 sends, 30000 bytes, 0 lost, 0 backwards; MPI_Sendrecv " +
                            site("drain.c", "exchange") +
                            " send peer=0 tag=7 bytes=3 on MPI_COMM_SELF\n";
    EXPECT_THAT(ok("./drain").out, HasSubstr("does not run under mpitap"));
    EXPECT_EQ(ok(tapped("./drain", "--trace --mca module_eventlog_full drop", 1)).out, all);
    EXPECT_EQ(totals().at("lost"), "0");
    EXPECT_GT(table("eventlog.threads").sum("drained"), 15000);
    EXPECT_EQ(ok("rm -r out; " + tapped("./drain", "--trace", 1)).out, all);
    EXPECT_EQ(ok("./drain out").out, all);
    EXPECT_THAT(ok("./drain absent").out, HasSubstr("absent does not exist"));
}

MPITAP_ON_EACH_MPI(EventLog);

} // namespace
} // namespace mpitap::test
