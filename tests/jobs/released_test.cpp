// Runs that earlier releases wrote. Both are of traffic.c on two ranks, which aborts.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Format : public Shell, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Released, Format, testing::Values(1, 2));

TEST_P(Format, OpensWhole) {
    fs::copy(source("tests/runs/format-" + std::to_string(GetParam())), directory / "out");
    EXPECT_THAT(table("run.notes"), IsEmpty());
    EXPECT_EQ(table("timing.calls").where("site", "traffic.c:16").sum("bytes_sent"), 3300);
    EXPECT_EQ(table("transport.peers").sum("messages"), 221);
    EXPECT_THAT(table("run.ranks").column("state"), testing::Each("died"));
    if (GetParam() >= 2) {
        EXPECT_EQ(table("eventlog.totals").sum("events"), 1553);
        EXPECT_EQ(table("matching.messages").size(), 221);
    }
    EXPECT_THAT(ok("mpitap report out --format json").out, Not(HasSubstr("analysis failed")));
    ok("mpitap mean -o mean out out && mpitap diff out mean");
}

} // namespace
} // namespace mpitap::test
