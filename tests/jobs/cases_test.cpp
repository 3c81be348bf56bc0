// Every program with EXPECT lines gives those sums over its two ranks, and the lines marked SITE.
#include "tests/support/shell.hpp"

#include <sstream>

namespace mpitap::test {
namespace {

/// contrib/check-newer-mpis puts another MPI on PATH under Debian's names, and sets this to the
/// Python whose mpi4py uses it.
const char* const newer_python = std::getenv("TEST_NEWER_PYTHON");

class Case : public Job {
protected:
    void check(const std::string& file, const std::string& options = "",
               const std::string& flags = "") {
        const std::string text = read(source("tests/programs/" + file));
        std::string program = "./" + fs::path(file).stem().string();
        if (file.ends_with(".py"))
            program = std::string(newer_python != nullptr ? newer_python : "/usr/bin/python3") +
                      " " + source("tests/programs/" + file).string();
        else
            build(file, flags);
        const bool aborts = text.contains("ENDS abnormally");
        const Outcome outcome = run("rm -rf out; " + tapped(program, options));
        ASSERT_EQ(outcome.status, aborts ? 42 : 0) << outcome.err;
        EXPECT_THAT(table("run.ranks").column("state"),
                    testing::Each(aborts ? "died" : "finished"));
        check_notes(file, text);
        check_figures(file, text);
    }

private:
    void check_notes(const std::string& file, const std::string& text) {
        Rows notes = table("run.notes");
        // mpi4py and MPICH's C++ classes import newer functions, whatever the program calls.
        if (newer_python != nullptr && (file.ends_with(".py") || file.ends_with(".cpp")))
            std::erase_if(notes, [](const Row& row) {
                return row.at("note").contains("imports functions that are newer");
            });
        EXPECT_EQ(std::ssize(notes), on_openmpi() ? 0 : occurrences(text, "\nNOTE "))
            << testing::PrintToString(notes);
    }

    void check_figures(const std::string& file, const std::string& text) {
        Rows calls = table("timing.calls");
        // mpi4py 4 calls the large-count functions where there are any.
        for (Row& row : calls)
            if (std::string& name = row["function"]; file.ends_with(".py") && name.ends_with("_c"))
                name.resize(name.size() - 2);
        std::istringstream words(text);
        int checked = 0;
        for (std::string word, figure, function; words >> word;) {
            if (double expected = 0; word == "EXPECT" && words >> figure >> function >> expected) {
                const std::string column = figure == "calls" ? figure : "bytes_" + figure;
                EXPECT_EQ(calls.where("function", function).sum(column), expected)
                    << column << " of " << function;
                ++checked;
            } else if (word == "SITE" && words >> function) {
                EXPECT_THAT(calls.where("function", function).column("site"),
                            testing::AllOf(Not(IsEmpty()), testing::Each(site(file, function))));
            }
        }
        EXPECT_GT(checked, 0);
    }
};

// clang-format off
TEST_P(Case, AbortAndKill) { check("abort_and_kill.c"); }
TEST_P(Case, Arrivals) { check("arrivals.c"); }
TEST_P(Case, CollectiveBytes) { check("collective_bytes.c"); }
TEST_P(Case, DerivedTypes) { check("derived_types.c"); }
TEST_P(Case, Errors) { check("errors.cpp"); }
TEST_P(Case, FileIo) { check("file_io.c"); }
TEST_P(Case, ForkAndLateFinalize) { check("fork_and_late_finalize.c"); }
TEST_P(Case, FortranErrors) { check("fortran_errors.f90"); }
TEST_P(Case, FortranF08) { check("fortran_f08.f90"); }
TEST_P(Case, FortranHeader) { check("fortran_header.f90"); }
TEST_P(Case, FortranModule) { check("fortran_module.f90"); }
TEST_P(Case, HandledErrors) { check("handled_errors.c"); }
TEST_P(Case, IgnoredArguments) { check("ignored_arguments.c"); }
TEST_P(Case, NullRequests) { check("null_requests.c"); }
TEST_P(Case, OneSided) { check("one_sided.c"); }
TEST_P(Case, Pause) { check("pause.c"); }
TEST_P(Case, Persistent) { check("persistent.c"); }
TEST_P(Case, PollingFlood) { check("polling_flood.c"); }
TEST_P(Case, FreedInUse) {
    check("freed_in_use.c", "--trace");
    EXPECT_EQ(table("transport.peers").where("peer", "1").sum("bytes"), 400400);
    EXPECT_EQ(table("matching.messages").sum("bytes"), 400400);
}
TEST_P(Case, Threads) { check("threads.c"); }
// clang-format on

TEST_P(Case, WithTheMonotonicClock) {
    for (const char* file : {"arrivals.c", "fortran_header.f90", "pause.c"})
        check(file, "--mca clock monotonic");
    EXPECT_THAT(table("run.ranks").column("clock"), testing::Each("monotonic"));
}

TEST_P(Case, WithNodeLocalFiles) {
    check("fork_and_late_finalize.c", "--mca module_base_storage copy");
    check("abort_and_kill.c", "--mca module_base_storage copy");
}

TEST_P(Case, HoweverTheProgramIsLinked) {
    for (const char* flags : {"-no-pie", "-fno-plt -Wl,-z,now", "-O0"})
        check("persistent.c", "", flags);
}

TEST_P(Case, UnderAddressSanitizer) {
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    check("null_requests.c", "", "-fsanitize=address");
    EXPECT_THAT(ok(preload() + "MPITAP_MCA_module=typo " + mpiexec() + "./null_requests").err,
                HasSubstr("unknown component"));
}

MPITAP_ON_EACH_MPI(Case);

// Debian's Open MPI implements MPI 3.1, and its mpi4py is built for Open MPI alone.
class LargeCountCase : public Case {};
class Mpi4Case : public Case {};
class PythonCase : public Case {};
class OpenMpiCase : public Case {};

TEST_P(LargeCountCase, LargeCounts) {
    check("large_counts.c");
}
TEST_P(Mpi4Case, Sessions) {
    check("sessions.c");
}
TEST_P(PythonCase, LateLoad) {
    check("python_late_load.py");
}
TEST_P(OpenMpiCase, FileIoThroughRomio) {
    setenv("OMPI_MCA_io", newer_python != nullptr ? "romio341" : "romio321", 1);
    check("file_io.c");
    unsetenv("OMPI_MCA_io");
}

auto both_if_newer(const std::string& otherwise) {
    return testing::ValuesIn(newer_python != nullptr ? std::vector<std::string>{"mpich", "openmpi"}
                                                     : std::vector{otherwise});
}

std::string by_mpi(const testing::TestParamInfo<std::string>& test) {
    return test.param;
}

INSTANTIATE_TEST_SUITE_P(, LargeCountCase, testing::Values("mpich"), by_mpi);
INSTANTIATE_TEST_SUITE_P(, Mpi4Case, both_if_newer("mpich"), by_mpi);
INSTANTIATE_TEST_SUITE_P(, PythonCase, both_if_newer("openmpi"), by_mpi);
INSTANTIATE_TEST_SUITE_P(, OpenMpiCase, testing::Values("openmpi"), by_mpi);

} // namespace
} // namespace mpitap::test
