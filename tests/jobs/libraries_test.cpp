// MPI libraries that are newer than the headers which mpitap was built against, or unknown to it.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Libraries : public Job {
protected:
    /// A program on a library that has no known ABI, or with `version` 1, the standard one.
    void build_on_own_mpi(int version) {
        ok("cc -shared -fPIC -DVERSION=" + std::to_string(version) + " -o libown.so '" +
           source("tests/programs/libraries/unknown_mpi.c").string() + "'\ncc -o serial '" +
           source("tests/programs/serial.c").string() + "' -L. -lown -Wl,-rpath,$PWD");
    }

    void expect_undisturbed(const std::string& command, const std::string& message) {
        // Hydra dies of SIGPIPE if it passes on the end of its input to a job that is already over.
        const Outcome outcome = ok("rm -f input; mkfifo input; " + command + " <>input");
        EXPECT_EQ(outcome.out, "serial rank 77\nserial rank 77\nserial rank 77\n");
        EXPECT_EQ(occurrences(outcome.err, "mpitap: not recording: "), 1) << outcome.err;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
};

TEST_P(Libraries, UnknownOneGetsOneMessage) {
    build_on_own_mpi(-1);
    const std::string message = "libown.so has an ABI that mpitap does not know";
    expect_undisturbed(tapped("./serial", "", 3), message);
    expect_undisturbed(mpiexec(3) + "env " + preload() + "./serial", message);
    const Outcome vars = run("mpitap vars --library ./libown.so");
    EXPECT_EQ(vars.status, 1);
    EXPECT_THAT(vars.err, HasSubstr(message));
}

TEST_P(Libraries, SoDoesOneWhoseAdapterWasNotBuilt) {
    build_on_own_mpi(1);
    ok("mkdir copy; cp -r '" + prefix().string() +
       "'/{bin,lib} copy; rm -f copy/lib/mpitap/adapter_standard.so");
    expect_undisturbed("copy/bin/" + tapped("./serial", "", 3),
                       "libown.so; configure it with --with-mpi=MPICC");
}

TEST_P(Libraries, NewerFunctionsAreNamedAndTheirHandlesDoNoHarm) {
    build("libraries/future.c", "-shared -fPIC", "libfuture.so");
    build("libraries/future_user.c", "-L. -lfuture -Wl,-rpath,$PWD");
    ok(tapped("./future_user", "--mca module all"));
    EXPECT_THAT(table("run.notes").column("note"),
                ElementsAre(testing::AllOf(
                    HasSubstr("future_user imports functions that are newer"),
                    HasSubstr(": MPI_Future_barrier, MPI_Future_dup, MPI_Future_fortran_c; "),
                    HasSubstr("--with-mpi"))));
    const Rows calls = table("timing.calls");
    EXPECT_EQ(calls.sum("bytes_sent"), 240);
    EXPECT_EQ(calls.sum("bytes_received"), 240);
    EXPECT_EQ(table("transport.peers").sum("messages"), 20);
    EXPECT_EQ(table("matching.messages").sum("bytes"), 240);
    EXPECT_THAT(table("queues.depth").where("queue", "posted").column("peak"),
                ElementsAre("1", "1"));
}

/// Modules.* has what Debian's libraries give; this holds for any.
TEST_P(Libraries, FiguresFromInsideAreRightOrUnavailable) {
    build("backlog.c");
    ok(tapped("./backlog 37"));
    const Row queue = table("queues.depth").where("rank", "1").where("queue", "unexpected").only();
    EXPECT_EQ(queue.at("peak"), "37");
    EXPECT_EQ(queue.at("peak_site"), site("backlog.c", "unexpected"));

    build("traffic.c");
    ok("rm -r out; " + tapped("./traffic", "", 3));
    const Rows peers = table("transport.peers");
    EXPECT_THAT(peers.column("bytes"),
                ElementsAre("5", "1100", "1048576", "5", "2200", "3300", "5"));
    for (const Row& row : peers) {
        const std::string path = row.at("rank") == row.at("peer") ? "self" : "shm";
        EXPECT_EQ(row.at("path"), row.at("basis") == "unavailable" ? "" : path);
        EXPECT_THAT(row.at("rendezvous"),
                    testing::AnyOf("", row.at("bytes") == "1048576" ? "1" : "0"));
    }
}

TEST_P(Libraries, CommandsUseTheLibraryOfTheLauncher) {
    build("late.c");
    ok(tapped("./late"));
    const std::string name = table("run.ranks").front().at("mpi");
    EXPECT_THAT(ok(mpiexec() + "mpitap vars --performance").out,
                HasSubstr(name.substr(name.rfind(' ') + 1)));
}

MPITAP_ON_EACH_MPI(Libraries);

} // namespace
} // namespace mpitap::test
