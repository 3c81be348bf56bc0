// configure's choices, linking instead of preloading, and a module built outside the tree.
#include "tests/support/shell.hpp"

#include <mpitap/component.hpp>

namespace mpitap::test {
namespace {

class Configure : public Shell {
protected:
    /// From a copy, as a source tree that was itself configured refuses.
    Outcome configure(const std::string& options) const {
        return run("[ -e tree ] || { mkdir tree; cp -r '" + source("").string() +
                   "'/{configure,Makefile.in,build-aux} tree; }\ncd tree; ./configure -q " +
                   options);
    }
};

TEST_F(Configure, WrongNameOrContradictionStopsIt) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"--enable-mca-static=module-timng", "no framework or component 'module-timng'"},
        {"--enable-mca-dso=timing", "no framework or component 'timing'"},
        {"--enable-mca-dso=clock --enable-mca-static=clock", "contradicts another option"},
        {"--enable-mca-static=module-rma --enable-mca-no-build=module-rma", "contradicts"},
        {"--disable-dlopen --enable-mca-dso=module", "contradicts --disable-dlopen"},
        {"--enable-mca-direct=clock-tsc", "takes modules one by one"},
        {"--enable-mca-direct=module-rma --enable-mca-dso=module-rma", "contradicts"},
        {"--enable-mca-no-build=clock", "needs a clock"}};
    for (const auto& [options, message] : mistakes) {
        const Outcome outcome = configure(options);
        EXPECT_NE(outcome.status, 0) << options;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_F(Configure, MoreSpecificEntryWins) {
    const Outcome outcome = configure("--enable-mca-static --enable-mca-dso=format,module-rma "
                                      "--enable-mca-no-build=format-csv,module-transport");
    EXPECT_THAT(outcome.out, HasSubstr("plugins      format-html format-json format-otf2 "
                                       "format-perfetto format-text module-rma\n"));
    EXPECT_THAT(outcome.out, HasSubstr("left out     format-csv module-transport\n"));
    EXPECT_THAT(read(directory / "tree/generated/config.h"), HasSubstr("\"queues,rma,timing\""));
}

class Builds : public Job {};

/// Holds in any build, and CI runs it in each.
TEST_P(Builds, ModuleCanBeLeftOutUnlessItIsDirect) {
    build("persistent.c");
    const bool direct = occurrences(ok("mpitap info").out,
                                    "module timing: version " MPITAP_VERSION ", direct") == 1;
    ok(tapped("./persistent", "--mca module rma"));
    EXPECT_EQ(run("mpitap report out --table timing.calls").status, direct ? 0 : 1);
    const Outcome outcome = run("rm -r out; " + tapped("./persistent", "--mca module ^timing"));
    EXPECT_EQ(outcome.status, direct ? 2 : 0);
    EXPECT_EQ(occurrences(outcome.err, "timing cannot be left out"), direct ? 1 : 0);
}

MPITAP_ON_EACH_MPI(Builds);

class Outside : public Job {
protected:
    void SetUp() override { setenv("PKG_CONFIG_PATH", (prefix() / "lib/pkgconfig").c_str(), 1); }
};

TEST_P(Outside, ProgramCanLinkMpitap) {
    for (const std::string program : {"persistent.c", "fortran_module.f90"}) {
        build(program, "$(pkg-config --libs mpitap)", "app");
        ok("rm -rf out; MPITAP_MCA_output=out " + mpiexec() + "./app");
        EXPECT_EQ(table("transport.peers").sum("bytes"), program == "persistent.c" ? 4168 : 120);
    }
}

TEST_P(Outside, ModuleWorksAsTheGuideSays) {
    build("null_requests.c", "", "app");
    EXPECT_LT(occurrences(read(source("contrib/examples/tags.cpp")), "\n"), 50);
    const Outcome outcome =
        ok("set -e; cp '" + source("contrib/examples/tags.cpp").string() + "' .\n" +
           "sed -n '/^```sh/,/^```$/p' '" + source("docs/writing-a-module.md").string() +
           "' | sed '/```/d; s/mpiexec/mpiexec." + GetParam() + "/' >guide.sh; . ./guide.sh");
    EXPECT_THAT(outcome.out, HasSubstr("module_tags_from = '0'"));
    EXPECT_THAT(outcome.out, HasSubstr("null_requests.c:"));
    EXPECT_EQ(table("tags.sent").sum("messages"), 3);
    EXPECT_THAT(ok("mpitap report out --format json").out, HasSubstr("\"tags.sent\":["));
}

MPITAP_ON_EACH_MPI(Outside);

} // namespace
} // namespace mpitap::test
