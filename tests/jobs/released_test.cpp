// Runs that earlier releases wrote. All are of traffic.c on two ranks, which aborts.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Format : public Shell, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Released, Format, testing::Values(1, 2, 3));

TEST_P(Format, OpensWhole) {
    fs::copy(source("tests/runs/format-" + std::to_string(GetParam())), directory / "out");
    EXPECT_THAT(table("run.notes"), IsEmpty());
    EXPECT_EQ(table("timing.calls").where("site", "traffic.c:16").sum("bytes_sent"), 3300);
    EXPECT_EQ(table("transport.peers").sum("messages"), 221);
    EXPECT_THAT(table("run.ranks").column("state"), testing::Each("died"));
    if (GetParam() >= 2) {
        EXPECT_EQ(table("eventlog.totals").sum("events"), GetParam() == 2 ? 1553 : 1557);
        EXPECT_EQ(table("matching.messages").size(), 221);
    }
    EXPECT_THAT(ok("mpitap report out --format json").out, Not(HasSubstr("analysis failed")));
    ok("mpitap mean -o mean out out && mpitap diff out mean");
}

class Saved : public Shell {
protected:
    void open(const std::string& name) const {
        fs::copy(source("tests/runs/" + name), directory / "out");
        EXPECT_THAT(ok("mpitap report out --format json").out, Not(HasSubstr("analysis failed")));
    }
};

TEST_F(Saved, MeanOfTwoRunsOpens) {
    open("format-3-mean");
    const Rows sends = table("timing.calls").where("site", "traffic.c:16");
    EXPECT_THAT(sends.column("bytes_sent"), ElementsAre("1100", "2200"));
    EXPECT_THAT(sends.column("runs"), testing::Each("2"));
    ok("mpitap diff out '" + source("tests/runs/format-1").string() + "'");
}

TEST_F(Saved, DifferenceToThreeRanksOpens) {
    open("format-3-difference");
    EXPECT_THAT(table("transport.peers").where("rank", "0").column("bytes"),
                ElementsAre("-1095", "1100", "1048576"));
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("Run time went from 2.31 s to 2.65 s"));
}

TEST_F(Saved, FileThatIsCutShortOrNewerIsNamed) {
    open("format-3-mean");
    const auto after = [&](const std::string& change) {
        return run("rm -rf bad; cp -r out bad; " + change + "; mpitap report bad").err;
    };
    EXPECT_THAT(after("truncate -s 5000 bad/tables.cbor"), HasSubstr("bad/tables.cbor is damaged"));
    EXPECT_THAT(after("truncate -s 21 bad/owner"), HasSubstr("bad/owner is damaged"));
    EXPECT_THAT(after("sed -i 1s/3/99/ bad/owner"), HasSubstr("bad/owner: the run has format 99"));
}

TEST_F(Saved, RankOfANewerFormatIsNamedAndTheOtherIsRead) {
    open("format-3");
    ok("printf c | dd of=out/rank-1.tap bs=1 seek=8 conv=notrunc");
    EXPECT_THAT(ok("mpitap report out").out,
                HasSubstr("out/rank-1.tap cannot be read: it has format 99"));
    EXPECT_EQ(table("timing.calls").where("site", "traffic.c:16").sum("bytes_sent"), 1100);
}

} // namespace
} // namespace mpitap::test
