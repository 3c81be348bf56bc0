// Call sites, formats, and runs that are damaged or gone stale.
#include "tests/support/shell.hpp"

#include <nlohmann/json.hpp>

namespace mpitap::test {
namespace {

using testing::MatchesRegex;

class Sites : public Job {
protected:
    std::string site_of(const std::string& function) const {
        return table("timing.calls")
            .where("function", function)
            .where("rank", "0")
            .only()
            .at("site");
    }
};

TEST_P(Sites, ResolveInASharedLibraryToTheInnermostFunction) {
    build("in_library.cpp", "-shared -fPIC", "library.so");
    build("loader.c");
    ok(tapped("./loader ./library.so"));
    const Rows sites = table("run.sites");
    EXPECT_EQ(sites.where("site", site("in_library.cpp", "MPI_Allreduce")).only().at("caller"),
              "solver::Grid::norm(double) const");
    EXPECT_THAT(sites.where("site", site("in_library.cpp", "MPI_Barrier")).only().at("caller"),
                HasSubstr("meet"));
}

TEST_P(Sites, ResolveInClangsOutput) {
    setenv("OMPI_CC", "clang", 1);
    setenv("MPICH_CC", "clang", 1);
    build("late.c");
    unsetenv("OMPI_CC");
    unsetenv("MPICH_CC");
    ok(tapped("./late"));
    EXPECT_EQ(site_of("MPI_Recv"), site("late.c", "MPI_Recv"));
}

TEST_P(Sites, FallBackToTheSymbolAndThenTheObject) {
    build("late.c", "-g0");
    ok(tapped("./late"));
    EXPECT_THAT(site_of("MPI_Recv"), MatchesRegex("main\\+0x[0-9a-f]+"));
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("compile with -g"));
    ok("strip late; rm -r out; " + tapped("./late"));
    EXPECT_THAT(site_of("MPI_Recv"), MatchesRegex("late\\+0x[0-9a-f]+"));
}

TEST_P(Sites, OutliveTheBinaryOnceSaved) {
    build("late.c");
    ok(tapped("./late", "--quiet") + "; rm late");
    EXPECT_EQ(site_of("MPI_Recv"), site("late.c", "MPI_Recv"));
}

TEST_P(Sites, RebuiltBinaryIsDetected) {
    for (const std::string flags : {"", "-Wl,--build-id=none"}) {
        build("late.c", flags);
        ok("rm -rf out; " + mpiexec() + "mpitap run -o out -- ./late");
        build("persistent.c", flags, "late");
        EXPECT_THAT(site_of("MPI_Recv"), MatchesRegex("late\\+0x[0-9a-f]+"));
        EXPECT_THAT(ok("mpitap report out").out, HasSubstr("rebuilt"));
    }
}

MPITAP_ON_EACH_MPI(Sites);

class Report : public Job {
protected:
    void SetUp() override { build("late.c"); }
};

TEST_P(Report, JsonHoldsWhatCsvDoes) {
    run(tapped("./late kill"));
    const Rows calls = table("timing.calls");
    const auto whole = nlohmann::json::parse(ok("mpitap report out --format json").out);
    ok("mpitap report out --format json --table timing.calls -o calls.json");
    const auto rows = nlohmann::json::parse(read(directory / "calls.json"));
    EXPECT_EQ(whole["tables"]["timing.calls"], rows);
    ASSERT_EQ(rows.size(), calls.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        EXPECT_EQ(rows[i]["site"], calls[i].at("site"));
        EXPECT_EQ(rows[i]["seconds"], std::stod(calls[i].at("seconds")));
        EXPECT_EQ(rows[i]["max_seconds"].is_null(), calls[i].at("max_seconds").empty());
    }
}

TEST_P(Report, UsersTextStaysText) {
    build_plugin();
    ok(tapped("./late", "--mca mca_component_path plugins --mca module sample --mca "
                        "module_sample_note $'=1+1,\"a\"\\e[2J\\xff'"));
    EXPECT_EQ(table("sample.counts").front().at("note"), "'=1+1,\"a\"\x1b[2J\xff");
    EXPECT_THAT(ok("mpitap report out --table sample.counts").out, HasSubstr("\\x1b[2J"));
    EXPECT_EQ(nlohmann::json::parse(
                  ok("mpitap report out --table sample.counts --format json").out)[0]["note"],
              "=1+1,\"a\"\x1b[2J\uFFFD");
}

TEST_P(Report, MistakesAreNamed) {
    ok(tapped("./late"));
    const std::vector<std::tuple<std::string, int, std::string>> mistakes{
        {"out --table timing.call", 1, "did you mean 'timing.calls'?"},
        {"out --format cvs", 2, "valid: csv, html, json, otf2"},
        {"out --format csv", 2, "choose with --table"},
        {"out -o out/rank-0.tap", 2, "part of the run"},
        {"out -o out/ended", 2, "part of the run"},
        {"out --mca module timing", 2, "no effect"},
        {"out -o /dev/full", 1, "No space left"},
        {"nowhere", 1, "nowhere does not exist"},
        {".", 1, "not a run directory"},
        {"", 2, "DIR is required"}};
    for (const auto& [arguments, status, message] : mistakes) {
        const Outcome outcome = run("mpitap report " + arguments);
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_P(Report, DamagedRankIsNamedAndTheOthersAreRead) {
    ok(tapped("./late") + "; truncate -s 100 out/rank-1.tap");
    EXPECT_THAT(ok("mpitap report out").out, HasSubstr("rank-1.tap cannot be read"));
    EXPECT_EQ(table("timing.calls").where("function", "MPI_Barrier").sum("calls"), 50);
    EXPECT_THAT(run("sed -i '1s/[0-9]*$/999/' out/owner; mpitap report out").err,
                HasSubstr("use a newer mpitap"));
}

TEST_P(Report, ShareOfTimeAllowsForThreads) {
    build("faults.c");
    ok(tapped("./faults threads"));
    const auto summary =
        nlohmann::json::parse(ok("mpitap report out --format json").out)["summary"];
    EXPECT_THAT(summary[1]["sentences"].dump(), HasSubstr("Efficiency is unknown"));
    EXPECT_THAT(
        summary[1]["sentences"].dump(),
        HasSubstr("Waiting could not be looked for: several threads communicated on rank 0."));
    EXPECT_THAT(summary[2]["sentences"].dump(), HasSubstr("summed over the threads"));
    EXPECT_LT(summary[5]["rows"][0]["of run"], 75);
}

INSTANTIATE_TEST_SUITE_P(, Report, testing::Values("mpich"));

class Filters : public Job {
protected:
    void record(const std::string& fault, const std::string& options = "") const {
        build("faults.c");
        ok(tapped("./faults " + fault, "-q " + options));
    }
};

TEST_P(Filters, ChooseGroupAndOrderATablesRows) {
    record("tiny,exchange");
    const Rows all = table("timing.calls");
    EXPECT_EQ(table("timing.calls --ranks 1"), all.where("rank", "1"));
    EXPECT_EQ(table("timing.calls --function 'mpi_wait*'"), all.where("function", "MPI_Waitall"));
    EXPECT_EQ(table("timing.calls --site faults.c"), all);
    const std::string tiny = site("faults.c", "tiny");
    EXPECT_EQ(table("timing.calls --ranks 0 --site " + tiny),
              all.where("rank", "0").where("site", tiny));

    const Rows top = table("timing.calls --group-by function --sort calls,function --top 3");
    EXPECT_THAT(top.column("function"), ElementsAre("MPI_Irecv", "MPI_Send", "MPI_Barrier"));
    EXPECT_THAT(top.column("calls"), ElementsAre("160000", "160000", "40"));
    EXPECT_THAT(top.column("kind"), ElementsAre("receive", "send", "collective"));
    const Rows by_rank = table("timing.calls --group-by rank");
    EXPECT_THAT(by_rank.column("kind"), ElementsAre("(several)", "(several)"));
    EXPECT_EQ(by_rank.sum("calls"), all.sum("calls"));
    EXPECT_EQ(ok("mpitap report out --group-by rank").out,
              ok("mpitap report out --group-by rank --table timing.calls").out);
}

TEST_P(Filters, ATableHasMessagesToARankAndItsSummaryDoesNot) {
    record("late");
    EXPECT_EQ(table("transport.peers --ranks 0").only().at("rank"), "1");
    EXPECT_THAT(ok("mpitap report out --ranks 0").out, Not(HasSubstr("1 message")));
}

TEST_P(Filters, WorkOnATableThatIsReadInParts) {
    record("queue,tiny,exchange", "--trace");
    const Rows pairs = table("matching.messages --group-by sender,receiver");
    EXPECT_THAT(pairs.column("rows"), ElementsAre("84010", "80010"));
    EXPECT_EQ(pairs.sum("bytes"), table("transport.peers").sum("bytes"));
    EXPECT_THAT(table("matching.messages --sort bytes --top 21").column("bytes"),
                testing::Contains("396").Times(20));
    const auto last = nlohmann::json::parse(
        ok("mpitap report out --table matching.messages --format json --site " +
           table("timing.calls").where("kind", "exchange").front().at("site"))
            .out);
    EXPECT_EQ(last.size(), 20);
}

TEST_P(Filters, NarrowTheSummaryAndKeepItsShares) {
    record("imbalance,exchange");
    const auto sections = [&](const std::string& options) {
        return nlohmann::json::parse(
            ok("mpitap report out --format json " + options).out)["summary"];
    };
    const auto whole = sections(""), calls = sections("--function MPI_Sendrecv_replace");
    EXPECT_EQ(calls[2]["title"], whole[2]["title"]);
    ASSERT_EQ(calls[3]["rows"].size(), 1);
    EXPECT_THAT(whole[3]["rows"], testing::Contains(calls[3]["rows"][0]));
    EXPECT_THAT(calls[1]["sentences"].dump(), Not(HasSubstr("Load imbalance")));

    const auto rank = sections("--ranks 0");
    EXPECT_EQ(rank[1], whole[1]);
    EXPECT_THAT(rank[2]["title"], HasSubstr("over 1 of 2 ranks"));
    EXPECT_THAT(rank[5]["rows"], ElementsAre(whole[5]["rows"][0]));

    const auto most_sent = sections("--sort sent --top 1");
    for (const std::size_t section : {3U, 4U}) {
        ASSERT_EQ(most_sent[section]["rows"].size(), 1);
        EXPECT_EQ(most_sent[section]["rows"][0]["sent"], 20 * 396);
    }
}

TEST_P(Filters, MistakesAreNamed) {
    record("exchange");
    const std::vector<std::tuple<std::string, int, std::string>> mistakes{
        {"--table timing.calls --sort secnds", 2, "did you mean 'seconds'?"},
        {"--group-by colour", 2, "--group-by: timing.calls has no column 'colour' (it has: rank,"},
        {"--table transport.peers --function MPI_Send", 2, "transport.peers has no such column"},
        {"--ranks x", 2, "--ranks: "},
        {"--sort colour", 2, "calls, longest"},
        {"--list --top 3", 2, "use --table"},
        {"--ranks 7", 1, "no row of run.ranks matches --ranks 7"},
        {"--function MPI_Comm_rnk", 1, "did you mean 'MPI_Comm_rank'?"},
        {"--table timing.calls --site 'other.c:*'", 1, "matches --site other.c:*"}};
    for (const auto& [arguments, status, message] : mistakes) {
        const Outcome outcome = run("mpitap report out " + arguments);
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_EQ(outcome.out, "") << arguments;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

INSTANTIATE_TEST_SUITE_P(, Filters, testing::Values("mpich"));

class Released : public Shell {};

TEST_F(Released, RunOfFormat1OpensWhole) {
    fs::copy(source("tests/runs/format-1"), directory / "out");
    EXPECT_THAT(table("run.notes"), IsEmpty());
    EXPECT_EQ(table("timing.calls").where("site", "traffic.c:16").sum("bytes_sent"), 3300);
    EXPECT_EQ(table("transport.peers").sum("messages"), 221);
    EXPECT_THAT(table("run.ranks").column("state"), testing::Each("died"));
    ok("mpitap report out --format json");
}

} // namespace
} // namespace mpitap::test
