// The queues, rma and transport modules, on programs with planted answers.
#include "tests/support/seeds.hpp"
#include "tests/support/shell.hpp"

#include <regex>

namespace mpitap::test {
namespace {

using testing::Each;

class Modules : public Job {
protected:
    Row queue(const std::string& rank, const std::string& name) const {
        return table("queues.depth").where("rank", rank).where("queue", name).only();
    }
};

TEST_P(Modules, UnmatchedSendsAreTheMeasuredDepth) {
    build("backlog.c");
    for (const std::string count : {"37", "100000"}) {
        EXPECT_THAT(ok("rm -rf out; " + tapped("./backlog " + count)).err,
                    HasSubstr("Unexpected messages: up to " + count + " on rank 1"));
        const Row unexpected = queue("1", "unexpected");
        EXPECT_EQ(unexpected.at("peak"), count);
        EXPECT_EQ(unexpected.at("basis"), "measured");
        EXPECT_EQ(unexpected.at("peak_site"), site("backlog.c", "unexpected"));
        EXPECT_LT(std::stod(unexpected.at("mean")), std::stod(count) + 1);
    }
    EXPECT_LT(std::stod(queue("1", "unexpected").at("samples")), 20000);
    if (on_openmpi()) {
        const Row share =
            table("queues.peers").where("communicator", "backlog").where("rank", "1").only();
        EXPECT_EQ(share.at("peer") + " " + share.at("peak"), "0 100000");
    }
}

TEST_P(Modules, PostedReceivesIncludeWildcards) {
    build("backlog.c");
    ok(tapped("./backlog 1"));
    EXPECT_EQ(queue("0", "posted").at("peak"), "7");
    EXPECT_EQ(queue("0", "posted").at("peak_site"), site("backlog.c", "posted"));
    EXPECT_EQ(queue("1", "posted").at("peak"), "1");
    const Rows shares = table("queues.peers").where("queue", "posted");
    EXPECT_THAT(shares.column("peer"), ElementsAre("-1", "1"));
    EXPECT_THAT(shares.column("peak"), ElementsAre("2", "5"));
}

TEST_P(Modules, WithThreadsTheDepthIsDerivedWhereReadingItWouldRace) {
    build("backlog.c");
    ok(tapped("./backlog 50 threads"));
    const Row unexpected = queue("1", "unexpected");
    EXPECT_EQ(unexpected.at("peak"), "50");
    EXPECT_EQ(unexpected.at("basis"), on_openmpi() ? "measured" : "derived");
    EXPECT_EQ(unexpected.at("peak_site"), site("backlog.c", "unexpected"));
}

TEST_P(Modules, ThreadsLeaveTheFiguresRight) {
    build("threads.c");
    ok(tapped("./threads"));
    EXPECT_THAT(table("transport.peers").column("messages"), ElementsAre("1200", "1200"));
    EXPECT_THAT(table("transport.peers").column("bytes"), Each("9600"));
    EXPECT_THAT(table("transport.peers").column("path"), Each("shm"));
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Irecv").sum("bytes_received"), 19200);
    EXPECT_THAT(std::stoi(queue("0", "posted").at("peak")),
                testing::AllOf(testing::Ge(20), testing::Le(60)));
    EXPECT_THAT(table("run.requests"), IsEmpty());
}

TEST_P(Modules, PersistentSendsAreTraffic) {
    build("persistent.c");
    ok(tapped("./persistent"));
    EXPECT_THAT(table("transport.peers").column("messages"), ElementsAre("8", "8"));
    EXPECT_EQ(table("transport.peers").sum("bytes"), 4168);
}

TEST_P(Modules, TrafficIsInWorldRanksAndApartFromCollectives) {
    build("traffic.c");
    ok(tapped("./traffic", "", 3));
    std::vector<std::string> pairs;
    for (const Row& row : table("transport.peers"))
        pairs.push_back(row.at("rank") + ">" + row.at("peer") + " " + row.at("messages") + " " +
                        row.at("bytes") + " " + row.at("path") + " " + row.at("basis") + " " +
                        row.at("rendezvous"));
    EXPECT_THAT(pairs, ElementsAre("0>0 1 5 self measured 0", "0>1 110 1100 shm measured 0",
                                   "0>2 1 1048576 shm measured 1", "1>1 1 5 self measured 0",
                                   "1>2 110 2200 shm measured 0", "2>0 110 3300 shm measured 0",
                                   "2>2 1 5 self measured 0"));
    EXPECT_EQ(
        table("transport.peers").where("rank", "0").where("peer", "1").only().at("eager_limit"),
        on_openmpi() ? "4040" : "8255");
    EXPECT_EQ(table("transport.sizes").where("from_bytes", "16").sum("count"), 220);

    const Rows volume = table("transport.collectives").where("rank", "2");
    EXPECT_EQ(volume.where("communicator", "MPI_COMM_WORLD").sum("bytes_sent"), 3);
    EXPECT_EQ(volume.where("function", "MPI_Bcast").sum("bytes_sent"), 220);
    const std::string rest =
        "MPI_Comm_split at " + site("traffic.c", "reversed") + " #101 and later";
    EXPECT_EQ(volume.where("communicator", rest).sum("calls"), 10);
}

TEST_P(Modules, ForcedTcpOnOneHostReadsAsTcp) {
    build("backlog.c");
    ok("UCX_TLS=tcp,self UCX_NET_DEVICES=lo OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo " +
       tapped("./backlog 20"));
    const Rows peers = table("transport.peers");
    EXPECT_THAT(peers.column("path"), ElementsAre("tcp", "tcp"));
    EXPECT_THAT(peers.column("basis"), Each("measured"));
    EXPECT_THAT(peers.column("locality"), Each(Not("remote")));
    EXPECT_EQ(queue("1", "unexpected").at("peak"), "20");
}

TEST_P(Modules, BindingsAreReadAgainstTheTopology) {
    build("late.c");
    const std::string machine = "HWLOC_SYNTHETIC='package:2 core:1 pu:1' ";
    const auto place = [&](const std::string& first, const std::string& second) {
        ok("rm -rf out; " + machine + "mpitap run -o out -- " + mpiexec(1) +
           "-bind-to none taskset -c " + first + " ./late : -n 1 taskset -c " + second + " ./late");
        const Row binding = table("transport.bindings").at(0);
        return binding.at("bound_to") + "/" + binding.at("shares_core_with") + "/" +
               table("transport.peers").only().at("locality");
    };
    EXPECT_EQ(place("0", "0"), "core/1/core");
    EXPECT_EQ(place("0", "1"), "core//numa");
    EXPECT_EQ(place("0,1", "0,1"), "unbound//numa");
    EXPECT_EQ(table("transport.cpus").size(), 2U);
}

TEST_P(Modules, RmaAccessesEpochsAndWindows) {
    build("one_sided.c");
    ok(tapped("./one_sided"));
    std::vector<std::string> figures;
    for (const Row& row : table("rma.targets").where("rank", "0").where("target", "1"))
        figures.push_back(row.at("function") + " " + row.at("calls") + " " + row.at("bytes"));
    for (const Row& row : table("rma.epochs").where("rank", "0"))
        figures.push_back(row.at("kind") + row.at("target") + " " + row.at("epochs") + " " +
                          row.at("operations"));
    EXPECT_THAT(figures, ElementsAre("MPI_Accumulate 1 8", "MPI_Compare_and_swap 1 12",
                                     "MPI_Fetch_and_op 1 8", "MPI_Get 1 12",
                                     "MPI_Get_accumulate 1 4", "MPI_Put 10 160", "MPI_Rput 1 20",
                                     "fence 1 10", "flush1 1 2", "flush_local 1 2", "lock1 1 2",
                                     "lock_all 1 3", "post 1 0", "start 1 1"));
    const Row window = table("rma.windows").where("rank", "1").only();
    EXPECT_EQ(window.at("bytes"), "1024");
    EXPECT_EQ(window.at("site"), site("one_sided.c", "MPI_Win_allocate"));
    EXPECT_NEAR(table("rma.epochs").where("kind", "fence").sum("seconds"),
                table("timing.calls").where("function", "MPI_Win_fence").sum("seconds"), 1e-9);
}

TEST_P(Modules, WindowsThatShareANameKeepTheirOwnEpochs) {
    build("many_windows.c");
    ok(tapped("./many_windows", "", 1));
    EXPECT_EQ(table("rma.windows").size(), 101U);
    EXPECT_EQ(table("rma.windows").sum("created"), 110);
    EXPECT_EQ(table("rma.epochs").sum("epochs"), 110);
    EXPECT_EQ(table("rma.epochs").sum("operations"), 110);
}

TEST_P(Modules, RandomTrafficAddsUp) {
    build("random_traffic.c");
    for (const int seed : seeds(3)) {
        const std::string own_counts =
            ok("rm -rf out; " + tapped("./random_traffic " + std::to_string(seed), "", 3)).out;
        std::string recorded;
        for (const Row& row : table("transport.peers"))
            recorded += row.at("rank") + " " + row.at("peer") + " " + row.at("messages") + " " +
                        row.at("bytes") + "\n";
        EXPECT_EQ(recorded, own_counts) << "seed " << seed;
        const Rows calls = table("timing.calls");
        EXPECT_EQ(calls.sum("bytes_sent"), table("transport.peers").sum("bytes"));
        EXPECT_EQ(calls.sum("bytes_received"), calls.sum("bytes_sent"));
        EXPECT_THAT(table("run.requests"), IsEmpty());
    }
}

TEST_P(Modules, EachWorksAlone) {
    build("one_sided.c");
    build("backlog.c");
    ok(tapped("./one_sided", "--mca module rma"));
    EXPECT_EQ(table("rma.targets").where("function", "MPI_Put").sum("bytes"), 320);
    ok("rm -r out; " + tapped("./backlog 9", "--mca module queues"));
    EXPECT_EQ(queue("1", "unexpected").at("peak"), "9");
    ok("rm -r out; " + tapped("./backlog 9", "--mca module transport"));
    EXPECT_THAT(table("transport.peers").column("messages"), ElementsAre("9", "13"));
}

MPITAP_ON_EACH_MPI(Modules);

class Monitoring : public Job {
protected:
    /// Runs with Open MPI's own monitoring on, and returns a figure from rank 0's file.
    std::string monitored(const std::string& program, int ranks, const std::string& line) {
        build(program + ".c");
        ok("OMPI_MCA_pml_monitoring_enable=2 OMPI_MCA_pml_monitoring_enable_output=3 "
           "OMPI_MCA_pml_monitoring_filename=seen " +
           tapped("./" + program, "", ranks));
        std::smatch found;
        const std::string text = read(directory / "seen.0.prof");
        EXPECT_TRUE(std::regex_search(text, found, std::regex(line + "\t([0-9]+) bytes"))) << text;
        return found[1];
    }
};

TEST_P(Monitoring, AgreesOnPeerBytes) {
    // Not traffic.c: the monitoring crashes on an intercommunicator, with or without us.
    const std::string theirs = monitored("null_requests", 2, "E\t0\t1");
    EXPECT_EQ(table("transport.peers").where("rank", "0").where("peer", "1").only().at("bytes"),
              theirs);
}

TEST_P(Monitoring, AgreesOnRmaBytes) {
    const std::string theirs = monitored("puts", 2, "S\t0\t1");
    EXPECT_EQ(table("rma.targets").where("rank", "0").only().at("bytes"), theirs);
}

INSTANTIATE_TEST_SUITE_P(, Monitoring, testing::Values("openmpi"));

} // namespace
} // namespace mpitap::test
