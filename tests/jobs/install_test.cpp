// The installation and the tarball. contrib/check-install does what needs a whole build.
#include "tests/support/shell.hpp"

#include <mpitap/component.hpp>

namespace mpitap::test {
namespace {

/// For the build that these tests belong to.
std::string make(const std::string& arguments) {
    const fs::path build = fs::canonical("/proc/self/exe").parent_path().parent_path();
    return "MAKEFLAGS= make -s -C '" + build.string() + "' " + arguments + " >&2 || exit\n";
}

std::string copy_prefix_to(const std::string& place) {
    return "cp -r '" + prefix().string() + "' '" + place + "'\n";
}

class Moved : public Job {};

TEST_P(Moved, PrefixWithSpacesRecordsAndUsesNothingOfTheOldOne) {
    ok(copy_prefix_to("new home") + "mkdir 'my work'");
    build("persistent.c", "", "'my work/my app'");
    const std::string start = "PATH=\"$PWD/new home/bin:$PATH\"; cd 'my work'\n"
                              "LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded ";
    const Outcome outcome =
        ok(start + "mpitap run --trace -o 'run 1' -- " + mpiexec() + "'./my app'");
    EXPECT_THAT(outcome.err, HasSubstr("persistent.c:"));
    ok(start + mpiexec() + "mpitap run -o 'run 2' -- './my app'");
    for (const char* name : {"'my work/run 1'", "'my work/run 2'"})
        EXPECT_EQ(table("transport.peers", name).sum("bytes"), 4168);

    const std::string loaded = ok("grep -h 'calling init.*mpitap' 'my work'/loaded.*").out;
    EXPECT_THAT(loaded, HasSubstr("new home/lib/mpitap/adapter_" + GetParam() + ".so"));
    EXPECT_EQ(occurrences(loaded, "\n"), occurrences(loaded, "/new home/")) << loaded;
    EXPECT_THAT(ok("cd 'new home'; readelf -d bin/* lib/*.so lib/mpitap/*.so").out,
                Not(HasSubstr("PATH)")));
}

MPITAP_ON_EACH_MPI(Moved);

class Install : public Shell {};

TEST_F(Install, ModuleFileFindsAMovedPrefixEvenThroughALink) {
    ok(copy_prefix_to("new home") +
       "mkdir -p site/mpitap; ln -s \"$PWD/new home\"/share/modulefiles/mpitap/* site/mpitap");
    const std::string home = fs::canonical(directory / "new home");
    const std::string expected = home + "/bin/mpitap\nmpitap " MPITAP_VERSION "\n" + home +
                                 "/share/man/man1/mpitap.1\n" MPITAP_VERSION "\n/usr/bin:/bin\n";
    for (const char* place : {"site", "new home/share/modulefiles"}) {
        const Outcome outcome =
            ok(std::string("set -e; PATH=/usr/bin:/bin; unset MANPATH\n") +
               ". /usr/share/modules/init/bash; module use \"$PWD/" + place + R"("
module load mpitap
type -P mpitap; mpitap --version; man -w mpitap; pkg-config --modversion mpitap
manpath -q | grep -q :/usr/share/man
module unload mpitap; echo "$PATH")");
        EXPECT_EQ(outcome.out, expected);
    }
}

TEST_F(Install, GoesIntoADirectoryWithSpacesAndUninstallLeavesNothing) {
    const std::string to = " DESTDIR=\"$PWD/a b\"";
    ok(make("install" + to));
    EXPECT_EQ(ok("find 'a b' -path '*/bin/mpitap' -exec {} --version ';'").out,
              "mpitap " MPITAP_VERSION "\n");
    EXPECT_EQ(ok(make("uninstall" + to) + "find 'a b' ! -type d").out, "");
}

/// Where the source is itself a tarball, its code stands for the tracked files.
TEST_F(Install, TarballHasEveryTrackedFileAndNothingBuilt) {
    ok(make("distdir distdir=\"$PWD/dist\" top_distdir=\"$PWD/dist\"") + "chmod -R u+w dist");
    write("wanted", ok("cd '" + source("").string() +
                       "'; if [ -e .git ]; then git ls-files; else find components framework "
                       "params tests -name '*.[ch]pp'; fi")
                        .out);
    EXPECT_THAT(read(directory / "wanted"), HasSubstr("framework/cli/main.cpp\n"));
    EXPECT_EQ(
        ok("while read -r file; do [ -e \"dist/$file\" ] || echo \"$file\"; done <wanted").out, "");
    EXPECT_EQ(
        ok("find dist -name '*.o' -o -name '*.l[oa]' -o -name '*.pyc' -o -name generated").out, "");
}

} // namespace
} // namespace mpitap::test
