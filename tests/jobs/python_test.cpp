// For mpi4py, a site is a line of the script. Debian's mpi4py is for Open MPI alone; TEST_PYTHONS
// names further prefixes, each with its own Python, mpi4py and MPI, as contrib/check-pythons makes
// them.
#include "tests/support/shell.hpp"

#include <regex>
#include <sstream>

namespace mpitap::test {
namespace {

using testing::Each;
using testing::StartsWith;

std::vector<std::string> prefixes() {
    std::vector<std::string> all{"/usr"};
    const char* more = std::getenv("TEST_PYTHONS");
    std::istringstream words(more != nullptr ? more : "");
    for (std::string word; words >> word;)
        all.push_back(word);
    return all;
}

class Python : public Shell, public testing::WithParamInterface<std::string> {
protected:
    static std::string job(const std::string& arguments, int ranks = 2) {
        return GetParam() + (GetParam() == "/usr" ? "/bin/mpiexec.openmpi" : "/bin/mpiexec") +
               " -n " + std::to_string(ranks) + " " + GetParam() + "/bin/python3 " + arguments;
    }
    static std::string tapped(const std::string& arguments, int ranks = 2) {
        return "mpitap run -q --trace -o out -- " + job(arguments, ranks);
    }
    static std::string script(const std::string& name) {
        return source("tests/programs/python/" + name);
    }
    static std::string at(const std::string& name, const std::string& mark) {
        return fs::path(site("python/" + name, mark)).filename();
    }
    /// mpi4py 4 calls the large-count functions where there are any.
    Rows calls() const {
        Rows rows = table("timing.calls");
        for (Row& row : rows)
            if (std::string& function = row["function"]; function.ends_with("_c"))
                function.resize(function.size() - 2);
        return rows;
    }
    Row barrier_site() const {
        return table("run.sites")
            .where("site", calls().where("function", "MPI_Barrier").only().at("site"))
            .only();
    }

    static constexpr const char* barrier = "from mpi4py import MPI\nMPI.COMM_SELF.Barrier()\n";
};

TEST_P(Python, EveryCallHasItsLineFunctionAndText) {
    ok(tapped(script("lines.py")));
    const Rows rows = calls(), sites = table("run.sites");
    const std::regex mark(R"((?:# CALLS|,) (\d+) (MPI_\w+) ([^,]+))");
    std::istringstream text(read(script("lines.py")));
    int number = 0, marks = 0;
    for (std::string line; ++number, std::getline(text, line);)
        for (std::sregex_iterator found(line.begin(), line.end(), mark), end; found != end;
             ++found, ++marks) {
            const std::string name = "lines.py:" + std::to_string(number);
            EXPECT_THAT(rows.where("site", name).where("function", (*found)[2]).column("calls"),
                        ElementsAre((*found)[1], (*found)[1]))
                << line;
            const Row site = sites.where("site", name).only();
            EXPECT_EQ(site.at("caller"), (*found)[3]);
            EXPECT_EQ(site.at("source"), line.substr(line.find_first_not_of(' ')));
        }
    EXPECT_EQ(marks, 15);
    EXPECT_THAT(sites.column("site"), Each(testing::AnyOf(StartsWith("lines.py:"), "<python>")));
    EXPECT_THAT(rows.where("function", "MPI_Finalize").column("site"),
                ElementsAre("<python>", "<python>"));
    EXPECT_THAT(table("run.notes"), IsEmpty());
    EXPECT_THAT(ok("mpitap export out").out,
                testing::ContainsRegex("MPI_Barrier lines.py:40.* on MPI_Comm_dup at lines.py:66"));
}

TEST_P(Python, FreedCodeLeavesNoLineBehind) {
    EXPECT_GT(std::stoi(ok(tapped(script("generated.py"), 1)).out), 500) << "addresses reused";
    const Rows rows = calls();
    for (int line = 1; line <= 40; ++line) {
        const Row row =
            rows.where("site", "<made" + std::to_string(line % 2) + ">:" + std::to_string(line))
                .only();
        EXPECT_EQ(row.at("function"), line % 4 < 2 ? "MPI_Barrier" : "MPI_Comm_rank");
        EXPECT_EQ(row.at("calls"), "25");
    }
}

TEST_P(Python, DaemonThreadsOutliveTheirFrames) {
    ok(tapped(script("daemons.py"), 1));
    const Rows rows = calls();
    EXPECT_EQ(rows.where("function", "MPI_Iprobe").only().at("site"),
              at("daemons.py", "MPI_Iprobe"));
    EXPECT_EQ(rows.where("function", "MPI_Barrier").only().at("site"),
              at("daemons.py", "MPI_Barrier"));
}

TEST_P(Python, DeadlockNamesTheLines) {
    ok(tapped(script("stuck.py")) + R"( >/dev/null 2>&1 &
until [ $(mpitap report out --table hang.blocked --format csv | grep -c 'probe.*true') = 2 ]
do sleep 0.2; done 2>/dev/null
mpitap report out --table hang.blocked --format csv >blocked
mpitap report out >report; kill $!; wait)");
    EXPECT_EQ(occurrences(read(directory / "blocked"), at("stuck.py", "recv")), 2);
    EXPECT_THAT(ok("tr -s ' \n' ' ' <report").out,
                HasSubstr("on MPI_Comm_dup at " + at("stuck.py", "MPI_Comm_dup")));
}

TEST_P(Python, TextIsThatOfTheScriptWhichRan) {
    const std::string edit = "open('a.py', 'w').write('pass\\npass\\n')\n";
    write("a.py", barrier);
    ok(tapped("a.py", 1) + "; rm a.py");
    EXPECT_EQ(barrier_site().at("source"), "MPI.COMM_SELF.Barrier()");
    for (const std::string& text : {edit + barrier, barrier + edit}) {
        write("a.py", text);
        ok("rm -r out; " + tapped("a.py", 1));
        EXPECT_THAT(barrier_site().at("site"), StartsWith("a.py:"));
        EXPECT_EQ(barrier_site().at("source"), "");
    }
}

TEST_P(Python, RunIsNamedAfterTheScript) {
    write("my é/solver.py", "import os; os.chdir('/')\n" + std::string(barrier));
    EXPECT_THAT(ok("mpitap run -- " + job("-uW ignore -m mpi4py 'my é/solver.py' -c", 1)).err,
                HasSubstr("\nsolver.py: 1 rank"));
    ok("mv mpitap-solver.py-* out");
    EXPECT_EQ(barrier_site().at("file"), fs::canonical(directory / "my é/solver.py"));
    EXPECT_EQ(barrier_site().at("source"), "MPI.COMM_SELF.Barrier()");
    ok("cd my*; LD_PRELOAD=" + (prefix() / "lib/libmpitap.so").string() + " " +
       job("-m solver", 1) + "; ls -d mpitap-solver-*");
}

TEST_P(Python, UnknownVersionKeepsTheSitesOfC) {
    write("a.py", barrier);
    write("version.c", "const char* Py_GetVersion(void) { return \"3.99.0 (main)\"; }\n"
                       "int Py_BytesMain(int, char**);\n"
                       "int main(int n, char** words) { return Py_BytesMain(n, words); }\n");
    const std::string python = GetParam() + "/bin/python3";
    ok("cc version.c -rdynamic -o other $(" + python + "-config --embed --ldflags) -Wl,-rpath," +
       GetParam() + "/lib; PYTHONHOME=" + GetParam() + " mpitap run -q -o out -- ./other a.py");
    EXPECT_THAT(barrier_site().at("object"), HasSubstr("mpi4py/MPI."));
}

INSTANTIATE_TEST_SUITE_P(, Python, testing::ValuesIn(prefixes()), [](const auto& test) {
    return std::regex_replace(fs::path(test.param).filename().string(), std::regex("\\W"), "_");
});

} // namespace
} // namespace mpitap::test
