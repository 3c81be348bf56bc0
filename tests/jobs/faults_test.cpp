// Whatever befalls the recording, the program has its own result, and what is missing is said.
#include "tests/support/shell.hpp"

#include <cmath>
#include <cstring>
#include <random>

namespace mpitap::test {
namespace {

using testing::Each;

constexpr const char* copy_mode = "--mca module_base_storage copy ";

class Faults : public Job {
protected:
    void SetUp() override { build("setbacks.c", "-O0"); }

    /// Runs `command` with a file system of its own on ./disk, and keeps disk/out as ./out.
    std::string on_disk(const std::string& options, const std::string& command) const {
        write("job", "mount -t tmpfs -o " + options + " none disk || exit\n" + command +
                         "\nstatus=$?; test ! -d disk/out || cp -r disk/out .; exit $status");
        return "mkdir -p disk; unshare $([ $EUID = 0 ] || echo --map-root-user) --mount bash job";
    }
    /// Returns what was said on stderr.
    std::string unharmed(const std::string& command) const {
        const Outcome outcome = ok("rm -rf out; " + command);
        EXPECT_EQ(outcome.out, "sum 2048\n") << command;
        return outcome.err;
    }
    std::string inside(const std::string& options, const std::string& arguments) const {
        return mpiexec() + "mpitap run " + options + " -- ./setbacks " + arguments;
    }
    /// `mpitap run` would refuse an unusable directory before the program starts.
    std::string preloaded() const {
        return mpiexec() + "env " + preload() + "MPITAP_MCA_output=disk/out ./setbacks none";
    }
    /// Rows that were there go on counting.
    void expect_only_new_rows_lost() const {
        EXPECT_THAT(ok("mpitap report out").out, HasSubstr("ranks 0-1 are incomplete"));
        EXPECT_THAT(table("run.ranks").column("state"), ElementsAre("finished", "finished"));
        EXPECT_EQ(table("timing.calls").where("function", "MPI_Comm_rank").sum("calls"), 2);
    }
};

TEST_P(Faults, DiskFillsUp) {
    const std::string fill = "after 'cat /dev/zero >disk/rest 2>/dev/null'";
    EXPECT_THAT(unharmed(on_disk("size=2M", "mpitap run -o disk/out --trace -- " + mpiexec() +
                                                "./setbacks " + fill)),
                HasSubstr("No space left"));
    expect_only_new_rows_lost();

    const std::string said =
        unharmed(on_disk("size=2M", inside(copy_mode + std::string("-o disk/out"), fill)));
    EXPECT_EQ(occurrences(said, "No space left"), 1) << said;
    // Nothing is lost: the node-local files were kept for the first report.
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Comm_size").sum("calls"), 2048);
}

TEST_P(Faults, DiskIsTooSmallFromTheStart) {
    for (const std::string size : {"4K", "24K"}) {
        const std::string said = unharmed(on_disk("size=" + size, preloaded()));
        EXPECT_EQ(occurrences(said, "No space left"), 1) << said;
        const Outcome report = run("mpitap report out");
        EXPECT_THAT(report.out + report.err, Not(HasSubstr("died"))) << size;
    }
}

TEST_P(Faults, DirectoryIsReadOnly) {
    const std::string said = unharmed(on_disk("ro", preloaded()));
    EXPECT_EQ(occurrences(said, "Read-only file system"), 1) << said;
}

TEST_P(Faults, DirectoryIsDeleted) {
    for (const std::string options : {"--trace", copy_mode})
        EXPECT_THAT(unharmed(tapped("./setbacks after 'rm -r out'", options)),
                    HasSubstr("No such file or directory"));
    EXPECT_EQ(run("grep -ls \"$PWD/\" /dev/shm/mpitap-*.tap").out, "") << "node-local files left";
    // With no new row to store, only the end can tell.
    build("late.c");
    const Outcome outcome = ok("rm -rf out; " + mpiexec() + R"(mpitap run -o out -- ./late hang &
until [ -s out/rank-0.tap -a -s out/rank-1.tap ]; do sleep 0.05; done; rm -r out; touch go; wait $!)");
    EXPECT_EQ(outcome.out, "got 42\n");
    EXPECT_THAT(outcome.err, HasSubstr("No such file or directory"));
}

TEST_P(Faults, DescriptorsRunOut) {
    EXPECT_THAT(unharmed(tapped("./setbacks hoard", "-q --trace")),
                HasSubstr("Too many open files"));
    expect_only_new_rows_lost();
}

TEST_P(Faults, FileSizeLimitAlsoBindsStderr) {
    unharmed(tapped("./setbacks limit 4096", "-q --trace"));
    expect_only_new_rows_lost();
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("File too large"));
    EXPECT_EQ(occurrences(ok("mpitap report out").out, "new rows are being lost"), 1);
}

TEST_P(Faults, RunHasTheUsersUmask) {
    for (const auto& [mask, modes] : {std::pair("027", "640\n750\n"), {"002", "664\n775\n"}}) {
        unharmed("umask " + std::string(mask) + "; " +
                 tapped("./setbacks none", mask[2] == '7' ? "--trace" : copy_mode));
        EXPECT_EQ(ok("find out -printf '%m\\n' | sort -u").out, modes);
    }
}

MPITAP_ON_EACH_MPI(Faults);

class MpichFaults : public Faults {};

TEST_P(MpichFaults, PluginThrowsAnythingAnywhere) {
    ok("mkdir plugins; c++ -std=c++20 -shared -fPIC -I'" + (prefix() / "include").string() + "' '" +
       source("tests/plugins/throwing.cpp").string() + "' -o plugins/mpitap_module_throwing.so");
    for (const std::string member : {"create", "kinds", "watch", "on", "before_start",
                                     "after_start", "before_end", "set_paused"}) {
        const std::string said =
            unharmed("THROW_IN=" + member + " " +
                     tapped("./setbacks none",
                            "-q --mca mca_component_path plugins --mca module timing,throwing"));
        EXPECT_EQ(occurrences(said, "module throwing"), 1) << member << said;
        EXPECT_EQ(table("run.notes").size(), 1) << member;
        EXPECT_EQ(table("timing.calls").where("function", "MPI_Comm_size").sum("calls"), 2048);
    }
}

TEST_P(MpichFaults, CallsAfterTheEndAreCopiedOutToo) {
    EXPECT_EQ(unharmed(tapped("./setbacks late", copy_mode + std::string("-q"))), "");
    EXPECT_THAT(table("run.ranks").column("threads"), ElementsAre("1", "1"));
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Finalized").sum("calls"), 2048);
}

INSTANTIATE_TEST_SUITE_P(, MpichFaults, testing::Values("mpich"));

class Endurance : public Job {};

TEST_P(Endurance, ThousandsOfEverythingLoseNoCounts) {
    build("thousands.c", "-O0");
    ok(tapped("./thousands", "-q", 1));
    const Rows calls = table("timing.calls");
    EXPECT_EQ(calls.where("function", "MPI_Comm_rank").sum("calls"), 2000 * 10);
    EXPECT_EQ(calls.where("function", "MPI_Comm_dup").sum("calls"), 2000);
    EXPECT_EQ(calls.where("function", "MPI_Comm_size").sum("calls"), 4096);
    EXPECT_EQ(calls.where("function", "MPI_Send").sum("bytes_sent"), 5000 * 5001);
    EXPECT_EQ(calls.where("function", "MPI_Irecv").sum("bytes_received"), 5000 * 5001);
    EXPECT_EQ(table("transport.peers").sum("messages"), 2 * 5000);
    EXPECT_THAT(table("run.notes"), IsEmpty());
}

TEST_P(Endurance, LongRunLeaksNothing) {
    build("thousands.c", "-O0");
    ok(tapped("./thousands 500", "-q", 1) + "; mv out short");
    // A leak of the smallest allocation in each round would come to 96,000.
    EXPECT_LT(std::stol(ok(tapped("./thousands 4000", "-q", 1)).out), 16'000);
    // Sampled rows may tip the file into one more step; a row in each round would add 224,000.
    EXPECT_LE(fs::file_size(directory / "out/rank-0.tap"),
              fs::file_size(directory / "short/rank-0.tap") + (32 << 10));
}

/// TEST_KILLS is how many jobs are killed on each MPI.
TEST_P(Endurance, NoKillLosesACompletedCall) {
    build("doomed.c", "-O0");
    const char* asked = std::getenv("TEST_KILLS");
    const int kills = asked != nullptr ? std::stoi(asked) : 6;
    std::mt19937 random(on_openmpi() ? 1 : 2);
    for (int i = 0; i < kills && !HasFailure(); ++i) {
        const bool early = i % 3 == 2, traced = i % 2 == 1;
        // As many in each order of magnitude, since the first moments are the busiest.
        const double delay =
            100 * std::pow(early ? 4000 : 500, static_cast<double>(random()) / 0x1p32);
        const std::string command =
            mpiexec() + "mpitap run -o out " + (traced ? "--trace " : "") +
            (i % 4 >= 2 ? copy_mode + std::string("--mca module_base_copy_interval 10ms") : "") +
            " -- ./doomed " + (early ? "early " : "late ") + std::to_string(std::lround(delay));
        SCOPED_TRACE(command);
        run("rm -rf out done-*; OMPI_MCA_odls_base_sigkill_timeout=0 " + command);
        if (ok("find . -name 'rank-*.tap' -size +0").out.empty()) {
            EXPECT_EQ(ok("find . -name 'done-*'").out, "") << "killed before recording began";
            continue;
        }
        // Open MPI's launcher may exit before the rank that it has killed is gone.
        ok("while mpitap report out --table run.ranks | grep -qw running; do sleep 0.05; done");
        ok("mpitap report out");
        EXPECT_THAT(table("run.ranks").column("state"), Each("died"));
        for (const std::string rank : {"0", "1"}) {
            const std::string bytes = read(directory / ("done-" + rank));
            std::int64_t done = 0;
            std::memcpy(&done, bytes.data(), bytes.size());
            if (done == 0)
                continue;
            // A call counts when it is entered.
            const double calls = table("timing.calls").where("rank", rank).sum("calls");
            EXPECT_THAT(std::llround(calls), testing::AnyOf(done, done + 1));
            if (traced) {
                const Rows log = table("eventlog.totals").where("rank", rank);
                EXPECT_GE(log.sum("events"), done);
                EXPECT_EQ(log.sum("lost"), 0);
            }
        }
    }
}

MPITAP_ON_EACH_MPI(Endurance);

} // namespace
} // namespace mpitap::test
