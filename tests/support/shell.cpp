#include "tests/support/shell.hpp"

#include <fstream>
#include <sstream>
#include <sys/wait.h>

namespace mpitap::test {
namespace {

fs::path from_environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr)
        throw std::runtime_error(std::string(name) + " is not set; run the tests by 'make check'");
    return value;
}

std::vector<std::vector<std::string>> parse_csv(const std::string& text) {
    std::vector<std::vector<std::string>> lines{{""}};
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i)
        if (text[i] == '"' && quoted && text[i + 1] == '"')
            lines.back().back() += text[i++];
        else if (text[i] == '"')
            quoted = !quoted;
        else if (text[i] == ',' && !quoted)
            lines.back().emplace_back();
        else if (text[i] == '\n' && !quoted)
            lines.push_back({""});
        else
            lines.back().back() += text[i];
    lines.pop_back();
    return lines;
}

} // namespace

Rows Rows::where(const std::string& column, const std::string& value) const {
    Rows found;
    std::copy_if(begin(), end(), std::back_inserter(found),
                 [&](const Row& row) { return row.at(column) == value; });
    return found;
}

std::vector<std::string> Rows::column(const std::string& name) const {
    std::vector<std::string> values;
    for (const Row& row : *this)
        values.push_back(row.at(name));
    return values;
}

double Rows::sum(const std::string& name) const {
    double total = 0;
    for (const Row& row : *this)
        total += std::stod(row.at(name));
    return total;
}

Row Rows::only() const {
    if (size() != 1)
        throw std::runtime_error("expected one row, found " + testing::PrintToString(*this));
    return front();
}

fs::path prefix() {
    return from_environment("TEST_PREFIX");
}

fs::path source(const std::string& path) {
    return from_environment("TEST_SOURCE") / path;
}

std::string read(const fs::path& file) {
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    return content.str();
}

int occurrences(const std::string& text, const std::string& part) {
    int count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

std::string site(const std::string& program, const std::string& mark) {
    const std::string text = read(source("tests/programs/" + program));
    const std::size_t at =
        std::min(text.find("SITE " + mark + " "), text.find("SITE " + mark + "\n"));
    EXPECT_NE(at, std::string::npos) << mark;
    return program + ":" + std::to_string(occurrences(text.substr(0, at), "\n") + 1);
}

Shell::Shell() {
    std::string pattern = fs::temp_directory_path() / "mpitap-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
        throw std::runtime_error("cannot make " + pattern);
    directory = pattern;
}

Shell::~Shell() {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
}

Outcome Shell::run(const std::string& command) const {
    write(".command", "export PATH='" + (prefix() / "bin").string() + R"(':$PATH HOME=$PWD
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1
)" + command + "\n");
    const std::string line =
        "cd '" + directory.string() + "' && timeout -k 5 60 bash .command </dev/null >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read(directory / ".out"), read(directory / ".err")};
}

Outcome Shell::ok(const std::string& command) const {
    Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.out << outcome.err;
    return outcome;
}

void Shell::write(const std::string& file, const std::string& content) const {
    fs::create_directories((directory / file).parent_path());
    std::ofstream(directory / file, std::ios::binary) << content;
}

Rows Shell::table(const std::string& name, const std::string& run_directory) const {
    const auto lines =
        parse_csv(ok("mpitap report " + run_directory + " --format csv --table " + name).out);
    Rows rows;
    for (std::size_t line = 1; line < lines.size(); ++line) {
        Row& row = rows.emplace_back();
        for (std::size_t i = 0; i < lines[0].size(); ++i)
            row[lines[0][i]] = lines[line].at(i);
    }
    return rows;
}

void Shell::build_plugin(const std::string& name, const std::string& flags) const {
    ok("mkdir -p plugins && c++ -std=c++20 -shared -fPIC -I'" + (prefix() / "include").string() +
       "' " + flags + " '" + source("tests/plugins/sample.cpp").string() +
       "' -o plugins/mpitap_module_" + name + ".so");
}

void Job::build(const std::string& file, const std::string& flags, std::string output) const {
    const fs::path path = source("tests/programs/" + file);
    const std::string compiler = path.extension() == ".c"     ? "mpicc"
                                 : path.extension() == ".cpp" ? "mpicxx"
                                                              : "mpifort";
    if (output.empty())
        output = path.stem();
    ok(compiler + "." + GetParam() + " -g -O2 -w -pthread '" + path.string() + "' " + flags +
       " -o " + output);
}

std::string Job::mpiexec(int ranks) const {
    return "mpiexec." + GetParam() + " -n " + std::to_string(ranks) + " ";
}

std::string Job::tapped(const std::string& program, const std::string& options, int ranks) const {
    return "mpitap run -o out " + options + " -- " + mpiexec(ranks) + program;
}

std::string Job::preload() {
    return "LD_PRELOAD=" + (prefix() / "lib/libmpitap.so").string() + " ";
}

} // namespace mpitap::test
