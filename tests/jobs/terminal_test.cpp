// The command as it is typed, and what it shows only on a terminal.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class Terminal : public Shell {
protected:
    Terminal() { fs::copy(source("tests/runs/format-1"), directory / "out"); }

    std::string on_terminal(const std::string& command) const {
        return ok("env -u NO_COLOR TERM=xterm script -qec '" + command + "' /dev/null").out;
    }
};

TEST_F(Terminal, TitlesAreBoldUnlessPipedOrUnwanted) {
    EXPECT_THAT(on_terminal("mpitap report out"), HasSubstr("\x1b[1m"));
    for (const char* plain : {"NO_COLOR=1 mpitap report out", "TERM=dumb mpitap report out",
                              "mpitap report out | cat", "mpitap report out -o file; cat file"})
        EXPECT_THAT(on_terminal(plain), Not(HasSubstr("\x1b"))) << plain;
}

TEST_F(Terminal, LongWorkShowsItsProgressAndClearsIt) {
    ok("python3 '" + source("contrib/overhead/many_ranks.py").string() + "' out many 2000");
    // Being stopped again and again makes the work long on any machine.
    write("slowly", R"(mpitap report many --table run.ranks >table &
while kill -STOP $!; do sleep 0.32; kill -CONT $!; sleep 0.01; [ $((++stops)) -lt 8 ] || break; done 2>/dev/null
wait)");
    const std::string shown = on_terminal("bash slowly");
    EXPECT_THAT(shown, testing::ContainsRegex("mpitap: [a-z ]+: [0-9]+%\r"));
    EXPECT_THAT(shown, testing::EndsWith("\x1b[K"));
    EXPECT_THAT(read(directory / "table"), Not(HasSubstr("\x1b")));
    EXPECT_THAT(ok("TERM=xterm bash slowly").err, IsEmpty());
}

TEST_F(Terminal, WordsReachTheCommandAsTyped) {
    for (const std::string dashes : {"-- ", ""})
        EXPECT_EQ(ok("mpitap run " + dashes + "printf '<%s>' '[a,b]' '[]' '' -- -o x,y ++").out,
                  "<[a,b]><[]><><--><-o><x,y><++>");
    ok("mv out '[a,b]' && mpitap mean '[a,b]' -o mean '[a,b]'");
    EXPECT_THAT(table("mean.runs", "mean").column("run"), ElementsAre("[a,b]", "[a,b]"));
}

} // namespace
} // namespace mpitap::test
