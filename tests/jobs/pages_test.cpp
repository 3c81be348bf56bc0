// Runs the commands that README.md and docs/ show. docs/architecture.md has the convention.
#include "tests/support/shell.hpp"

#include <regex>
#include <sstream>

namespace mpitap::test {
namespace {

bool test_exists(const std::string& wanted) {
    const auto& all = *testing::UnitTest::GetInstance();
    for (int s = 0; s < all.total_test_suite_count(); ++s)
        for (int t = 0; t < all.GetTestSuite(s)->total_test_count(); ++t) {
            const auto& test = *all.GetTestSuite(s)->GetTestInfo(t);
            if ((std::string(test.test_suite_name()) + "." + test.name() + "/")
                    .starts_with(wanted + "/"))
                return true;
        }
    return false;
}

struct Page {
    explicit Page(const std::string& markdown) {
        static const std::regex fence(R"( *```(\S*) *(\S*))"), setup("<!-- setup: (.*) -->"),
            tested_by(R"(<!-- tested by (\S+) -->)"), not_run("<!-- not run: .+ -->"),
            indented_command(
                R"( {4,}(mpitap |mpiexec|mpirun|mpicc|srun|sbatch|make\b|contrib/|\.+/).*)");
        std::istringstream lines(markdown);
        bool excused = false;
        for (std::string line; std::getline(lines, line);) {
            std::smatch match;
            if (std::regex_match(line, match, fence))
                add_block(match[1], match[2], rest_of_block(lines), excused);
            else if (std::regex_match(line, match, setup))
                script += match.str(1) + "\n";
            else if (std::regex_match(line, match, tested_by) && !test_exists(match[1]))
                faults.push_back("there is no test " + match.str(1));
            else if (std::regex_match(line, indented_command))
                faults.push_back("a command outside an sh block:" + line);
            else
                add_links(line);
            excused = std::regex_match(line, tested_by) || std::regex_match(line, not_run);
        }
    }

    static std::string rest_of_block(std::istream& lines) {
        std::string block;
        for (std::string line; std::getline(lines, line) && !line.ends_with("```");)
            block += line + "\n";
        return block;
    }

    void add_block(const std::string& language, const std::string& file, const std::string& block,
                   bool excused) {
        if (!file.empty())
            script += "cat >" + file + " <<'END OF BLOCK'\n" + block + "END OF BLOCK\n";
        else if (language == "sh" && !excused)
            script += block;
        else if (language.empty() || language == "bash" || language == "console")
            faults.push_back("a block must be sh, or say what else it is:\n" + block);
    }

    void add_links(const std::string& line) {
        static const std::regex link(R"(\]\(([^):#]+)[)#])");
        for (std::sregex_iterator at(line.begin(), line.end(), link), end; at != end; ++at)
            links.push_back(at->str(1));
    }

    std::string script;
    std::vector<std::string> links, faults;
};

class Documented : public Shell {
protected:
    Outcome follow(const std::string& script) const {
        return run("set -e; export PREFIX='" + prefix().string() + "' SOURCE='" +
                   source("").string() + R"('
export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
mkdir .bin; PATH=$PWD/.bin:$PATH
for tool in mpicc mpiexec; do printf '#!/bin/sh\nexec %s.openmpi "$@"' $tool >.bin/$tool; done
chmod +x .bin/*
install -m 644 "$SOURCE"/contrib/examples/* .
sed -i 's/STEPS = 400/STEPS = 40/' halo.c
mpicc -g -O2 halo.c -o app
)" + script);
    }
};

class Pages : public Documented, public testing::WithParamInterface<std::string> {};

TEST_P(Pages, CommandsRunAndLinksLead) {
    const fs::path file = source(GetParam());
    const Page page(read(file));
    EXPECT_THAT(page.faults, IsEmpty());
    for (const auto& link : page.links)
        EXPECT_TRUE(fs::exists(file.parent_path() / link)) << link;
    if (page.script.empty())
        return;
    const Outcome outcome = follow(page.script);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

std::vector<std::string> all_pages() {
    std::vector<std::string> pages{"README.md"};
    for (const auto& file : fs::recursive_directory_iterator(source("docs")))
        if (file.path().extension() == ".md")
            pages.push_back("docs" / file.path().lexically_relative(source("docs")));
    std::ranges::sort(pages);
    return pages;
}

INSTANTIATE_TEST_SUITE_P(, Pages, testing::ValuesIn(all_pages()), [](const auto& test) {
    const std::string stem = std::regex_replace(test.param, std::regex(R"(^docs/|\.md$)"), "");
    return std::regex_replace(stem, std::regex(R"(\W)"), "_");
});

class Manual : public Documented {};

TEST_F(Manual, WrongPageIsCaught) {
    EXPECT_EQ(Page("    mpitap report out\n").faults.size(), 1);
    EXPECT_EQ(Page("```\nmpitap report out\n```\n").faults.size(), 1);
    EXPECT_EQ(Page("<!-- tested by Manual.Wrong -->\n```sh\nfalse\n```\n").faults.size(), 1);
    const Page page("<!-- not run: slow -->\n```sh\nfalse\n```\n```text a\nb\n```\n"
                    "```sh\ncat a\nmpitap reprot\necho on\n```\n");
    const Outcome outcome = follow(page.script);
    EXPECT_EQ(outcome.out, "b\n");
    EXPECT_THAT(outcome.err, HasSubstr("failed: mpitap reprot"));
    EXPECT_EQ(outcome.status, 2);
}

/// Those of --help and the man pages. Each has a directory of its own, with the runs that it names.
TEST_F(Manual, ExamplesRun) {
    std::istringstream examples(
        ok("mpitap manual --date 2027-01-01 pages && "
           "sed -n '/^```sh/,/^```$/{/^[`#]/!p}' pages/reference/commands.md | sort -u")
            .out);
    ASSERT_EQ(follow("mpitap run --trace -o run -- mpiexec -n 2 ./app").status, 0);
    int count = 0;
    for (std::string example; std::getline(examples, example); ++count) {
        static const std::regex run_name(R"(\b(out|before|after|run|node)\d*\b)");
        std::string script = "PATH=$PWD/.bin:$PATH; cd $(mktemp -dp .); cp ../app .\n";
        for (std::sregex_iterator at(example.begin(), example.end(), run_name), end; at != end;
             ++at)
            if (!at->prefix().str().ends_with("-o "))
                script += "cp -rT ../run " + at->str() + "\n";
        ok(script + example);
    }
    EXPECT_GE(count, 2);
}

} // namespace
} // namespace mpitap::test
