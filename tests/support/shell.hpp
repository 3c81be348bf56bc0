// Runs commands as a user would, against a staged installation, in a directory of their own.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace mpitap::test {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Outcome {
    int status; ///< As the shell's `$?`.
    std::string out;
    std::string err;
};

using Row = std::map<std::string, std::string>;

struct Rows : std::vector<Row> {
    Rows where(const std::string& column, const std::string& value) const;
    std::vector<std::string> column(const std::string& name) const;
    double sum(const std::string& name) const;
    /// Fails the test unless there is exactly one.
    Row only() const;
};

fs::path prefix();
fs::path source(const std::string& path);
std::string read(const fs::path& file);
int occurrences(const std::string& text, const std::string& part);

/// "NAME:LINE" of the line in tests/programs/NAME that holds `SITE mark`.
std::string site(const std::string& program, const std::string& mark);

class Shell : public testing::Test {
protected:
    Shell();
    ~Shell() override;

    /// `mpitap` is on PATH, and HOME is the test's directory.
    Outcome run(const std::string& command) const;
    /// Fails the test unless the command succeeds.
    Outcome ok(const std::string& command) const;
    void write(const std::string& file, const std::string& content) const;
    Rows table(const std::string& name, const std::string& run_directory = "out") const;

    /// Builds tests/plugins/sample.cpp as plugins/mpitap_module_NAME.so.
    void build_plugin(const std::string& name = "sample", const std::string& flags = "") const;

    fs::path directory;
};

/// A test that is run once for each MPI, by its Debian suffix.
class Job : public Shell, public testing::WithParamInterface<std::string> {
protected:
    /// Compiles tests/programs/FILE to `output`, which by default is its stem.
    void build(const std::string& file, const std::string& flags = "",
               std::string output = "") const;
    std::string mpiexec(int ranks = 2) const;
    /// `mpitap run -o out OPTIONS -- mpiexec -n RANKS PROGRAM`
    std::string tapped(const std::string& program, const std::string& options = "",
                       int ranks = 2) const;
    static std::string preload();
    bool on_openmpi() const { return GetParam() == "openmpi"; }
};

} // namespace mpitap::test

#define MPITAP_ON_EACH_MPI(suite)                                                                  \
    INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("mpich", "openmpi"),                         \
                             [](const auto& test) { return test.param; })
