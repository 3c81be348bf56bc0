// Debian's own programs, which are built for Open MPI, give unchanged results and a right report.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Application : public Job {
protected:
    void expect_every_message_matched() const {
        const Rows messages = table("matching.messages").where("certain", "true");
        EXPECT_EQ(messages.size(), table("transport.peers").sum("messages"));
        for (const Row& message : messages)
            ASSERT_LE(std::stod(message.at("sent_at")), std::stod(message.at("received_at")));
    }

    /// Whether its ranks wait depends on the machine's load; these do not.
    void expect_no_faults_found() const {
        for (const Row& finding : table("findings.list"))
            EXPECT_THAT(finding.at("finding"),
                        Not(testing::AnyOf("leaked_requests", "local_tcp", "flush_per_put")));
        EXPECT_EQ(table("findings.efficiency").only().at("ranks"), "2");
    }
};

TEST_P(Application, Lammps) {
    const std::string melt = "lmp -in /usr/share/lammps/examples/melt/in.melt -log none";
    const std::string thermodynamics = " | sed -n '/Step/,/Loop time/p' | head -n -1";
    const std::string bare = ok(mpiexec() + melt + thermodynamics).out;
    const Outcome outcome = ok(tapped(melt, "--trace") + thermodynamics);
    EXPECT_EQ(occurrences(bare, "\n"), 7);
    EXPECT_EQ(outcome.out, bare);
    EXPECT_THAT(outcome.err, HasSubstr("LAMMPS_NS::CommBrick::"));

    const Rows calls = table("timing.calls");
    const double sent = calls.where("function", "MPI_Send").sum("bytes_sent");
    EXPECT_GT(sent, 1e7);
    EXPECT_EQ(calls.where("function", "MPI_Irecv").sum("bytes_received"), sent);
    expect_every_message_matched();
    expect_no_faults_found();
}

TEST_P(Application, Hpcc) {
    ok("sed 's/^1000 /200 /; s/^2 *Ps/1 Ps/' /usr/share/doc/hpcc/examples/_hpccinf.txt "
       ">hpccinf.txt");
    const std::string results = "; grep -E '^(Success|HPL_RnormI|HPL_Xnorm1|MPIFFT_maxErr)=' "
                                "hpccoutf.txt; rm hpccoutf.txt";
    const std::string bare = ok(mpiexec() + "hpcc" + results).out;
    EXPECT_THAT(bare, HasSubstr("Success=1"));
    EXPECT_EQ(ok(tapped("hpcc", "--trace") + results).out, bare);

    const Rows calls = table("timing.calls");
    double sent = 0, received = 0;
    for (const char* kind : {"send", "receive", "exchange"}) {
        sent += calls.where("kind", kind).sum("bytes_sent");
        received += calls.where("kind", kind).sum("bytes_received");
    }
    EXPECT_GT(sent, 1e6);
    EXPECT_EQ(received, sent);
    expect_every_message_matched();
    expect_no_faults_found();
}

INSTANTIATE_TEST_SUITE_P(, Application, testing::Values("openmpi"));

} // namespace
} // namespace mpitap::test
