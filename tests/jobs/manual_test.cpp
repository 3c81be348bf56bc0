// What is generated from the declarations: help, man pages, reference pages and completion.
#include "tests/support/shell.hpp"

#include <sstream>

namespace mpitap::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::StartsWith;
using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
    Lines lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

class Generated : public Shell {
protected:
    std::string man(const std::string& page) const {
        const Outcome outcome = ok("MANWIDTH=300 man --warnings=w -M '" +
                                   (prefix() / "share/man").string() + "' " + page);
        EXPECT_EQ(outcome.err, "") << page;
        return outcome.out;
    }

    /// What Doxygen objects to. A data member or an alias may speak for itself.
    std::string doxygen(const fs::path& tree) const {
        return ok("SOURCE='" + tree.string() + "' doxygen '" + source("docs/Doxyfile").string() +
                  R"(' 2>warnings && sed -E '/\((variable|typedef)\) .* not documented/d' warnings)")
            .out;
    }
};

TEST_F(Generated, ReferencePagesAreWhatTheDeclarationsGive) {
    const Outcome outcome = run("mpitap manual --date 2027-01-01 pages && diff -ru '" +
                                source("docs/reference").string() + "' pages/reference");
    EXPECT_EQ(outcome.status, 0) << "run 'make reference'\n" << outcome.out << outcome.err;
}

TEST_F(Generated, PagesFollowAPluginAndNotTheUsersSettings) {
    build_plugin();
    ok("cp '" + prefix().string() + "'/lib/mpitap/*.so plugins");
    ok("MPITAP_MCA_nonsense=1 mpitap manual --date 2027-01-01 --plugins plugins pages");
    EXPECT_THAT(read(directory / "pages/reference/parameters.md"),
                HasSubstr("| `module_sample_note` | none |"));
    EXPECT_THAT(read(directory / "pages/man7/mpitap-tables.7"), HasSubstr(".SS sample.counts\n"));
}

TEST_F(Generated, ManPagesAreCleanAndComplete) {
    EXPECT_EQ(ok("mandoc -T lint -W warning '" + prefix().string() + "'/share/man/*/*").out, "");
    const std::string first_column = R"( | sed -nE 's/^  ([^ ]( ?[^ ])*)  .*/\1/p')";
    const Lines commands = lines_of(ok("mpitap help | sed '/^Options/,$d'" + first_column).out);
    EXPECT_THAT(commands, IsSupersetOf({"run", "report", "info"}));
    const std::string overview = man("mpitap");
    for (const auto& command : commands) {
        EXPECT_THAT(overview, HasSubstr("mpitap-" + command + "(1)"));
        const std::string page = man("mpitap-" + command);
        const std::string help = "mpitap " + command + " --help";
        const Lines options = lines_of(ok(help + first_column).out);
        EXPECT_THAT(options, Contains("--mca NAME VALUE"));
        for (const auto& option : options)
            EXPECT_THAT(page, HasSubstr(option));
    }
    for (const auto& [kind, page] :
         {std::pair{"param", man("mpitap-parameters")}, std::pair{"table", man("mpitap-tables")}}) {
        const std::string names =
            std::string(" | awk -F: '$4 == \"") + kind + "\" { print $5 }' | uniq";
        const Lines declared = lines_of(ok("mpitap info --all --parsable" + names).out);
        EXPECT_GT(declared.size(), 20);
        for (const auto& name : declared)
            EXPECT_THAT(page, HasSubstr(name));
    }
}

TEST_F(Generated, WrongCommandLineIsToldWhatToDo) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"reprot out", "unknown command 'reprot'; did you mean 'report'?"},
        {"help reprot", "did you mean 'report'?"},
        {"mpiexec -n 2 ./app", "put 'mpitap run --' in front"},
        {"run -n 2 ./app", "unknown option '-n'; the launcher and its options go after --"},
        {"--mca module timing run -- true", "options go after the command"},
        {"report out --tabel=x", "unknown option '--tabel'; did you mean '--table'?"},
        {"report", "DIR is required\nUsage: mpitap report [OPTIONS] DIR\n"}};
    for (const auto& [words, message] : mistakes) {
        const Outcome outcome = run("mpitap " + words);
        EXPECT_EQ(outcome.status, 2) << words;
        EXPECT_THAT(outcome.err, StartsWith("mpitap: "));
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_F(Generated, InstalledHeadersAreDocumented) {
    EXPECT_EQ(doxygen(source("")), "");
    EXPECT_THAT(read(directory / "generated/api/annotated.html"), HasSubstr("Descriptor"));
}

TEST_F(Generated, HeaderCheckCatchesOmissionsAndBrokenComments) {
    write("tree/framework/include/a.hpp", "/// @file\nstruct Bare { int n; };\n\nvoid "
                                          "bare();\n\n/// @parm n A slip.\nvoid broken(int n);\n");
    write("tree/params/include/b.hpp", "/// @file\n\n/// Good.\nvoid good();\n");
    const std::string warnings = doxygen("tree");
    for (const char* part : {"Compound Bare", "Member bare()", "parm"})
        EXPECT_THAT(warnings, HasSubstr(part));
    EXPECT_THAT(warnings, Not(HasSubstr("good")));
}

class Completion : public Shell, public testing::WithParamInterface<std::string> {
protected:
    /// Types each line at a terminal, and returns them as they were after the tabs in them.
    Lines completed(const Lines& lines) const {
        const std::string share = "'" + (prefix() / "share").string() + "'";
        const std::map<std::string, std::string> start{
            {"bash", ". " + share + "/bash-completion/completions/mpitap"},
            {"bash_completion",
             "XDG_DATA_DIRS=" + share + "; . /usr/share/bash-completion/bash_completion"},
            {"zsh", "bindkey -e; fpath=(" + share +
                        "/zsh/site-functions $fpath); autoload compinit; compinit -u -D"}};
        std::string keys = start.at(GetParam()) + "\n";
        for (const auto& line : lines)
            keys += line + "\001echo >>completed \n"; // Control-A goes to the line's start.
        write("keys", keys + "exit\n");
        ok(std::string("TERM=vt100 script -qec '") +
           (GetParam() == "zsh" ? "zsh -f" : "bash --norc") + "' screen <keys");
        // Only bash keeps the slash after a directory.
        return lines_of(ok("sed 's|/ | |' completed").out);
    }
};

TEST_P(Completion, FinishesWhatIsTyped) {
    ok("cp -r '" + source("tests/runs/format-1").string() +
       "' 'my run'; chmod -R u+w .; touch site.yaml 'my rug'");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"rep\t", "report"},
        {"report --ta\t", "report --table"},
        {"report my\\ r\t --table timing.c\t", "report my run --table timing.calls"},
        {"report 'my run' --table e\t", "report my run --table e"},
        {"report --site a.c:1 'my run' --table=run.req\t",
         "report --site a.c:1 my run --table=run.requests"},
        {"report --table tr\tp\t", "report --table transport.peers"},
        {"report --table timing.calls --sort rank,max\t",
         "report --table timing.calls --sort rank,max_seconds"},
        {"report --sort l\t", "report --sort longest"},
        {"report --format c\t", "report --format csv"},
        {"report --format p\t", "report --format p"},
        {"export --format p\t", "export --format perfetto"},
        {"run --config si\t", "run --config site.yaml"},
        {"run --config=si\t", "run --config=site.yaml"},
        {"run --mca module_base_st\td\t", "run --mca module_base_storage direct"},
        {"run --mca module_base_paused t\t", "run --mca module_base_paused true"},
        {"run --mca module timing,ev\t", "run --mca module timing,eventlog"},
        {"run --mca module '^qu\t", "run --mca module ^queues"},
        {"run -o out -- mpiexec.mpic\t", "run -o out -- mpiexec.mpich"},
        {"run -- cat si\t", "run -- cat site.yaml"},
        {"info --param cl\tm\t", "info --param clock monotonic"}};
    Lines typed, expected;
    for (const auto& [keys, result] : cases) {
        typed.push_back("mpitap " + keys);
        expected.push_back("mpitap " + result);
    }
    EXPECT_THAT(completed(typed), testing::ElementsAreArray(expected));
}

INSTANTIATE_TEST_SUITE_P(, Completion, testing::Values("bash", "bash_completion", "zsh"),
                         [](const auto& test) { return test.param; });

TEST_F(Generated, CompletionFollowsAPluginAndRunsNothingOnTheLine) {
    build_plugin();
    const auto offered = [&](int index, const std::string& words) {
        return run("printf '%s\\0' mpitap " + words +
                   " | MPITAP_MCA_mca_component_path=plugins mpitap complete " +
                   std::to_string(index))
            .out;
    };
    EXPECT_THAT(offered(4, "run --mca module sa"),
                StartsWith("words 0\nsample\tCounts collectives"));
    EXPECT_THAT(offered(3, "run --mca module_sa"), HasSubstr("\nmodule_sample_note\t"));
    EXPECT_EQ(offered(4, "report '$(touch ran)' --table sa"), "");
    EXPECT_FALSE(fs::exists(directory / "ran"));
}

} // namespace
} // namespace mpitap::test
