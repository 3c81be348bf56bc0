// run.sites' `source`: the right line's text, or nothing.
#include "tests/support/shell.hpp"

namespace mpitap::test {
namespace {

class SourceText : public Job {
protected:
    void SetUp() override {
        write("app.c", "#include <mpi.h>\r\n"
                       "int main(void) {\r\n"
                       "\t MPI_Init(0, 0); \r\n"
                       "  MPI_Barrier(MPI_COMM_WORLD); //" +
                           std::string(5000, 'x') +
                           "\r\n"
                           "  MPI_Finalize(); }");
        ok("mpicc." + GetParam() + " -g app.c -o app");
    }
    /// Nothing is resolved until the run is read.
    void record() const { ok("rm -rf out; " + mpiexec(1) + "mpitap run -o out -- ./app"); }
    std::string text_at(const std::string& site) const {
        return table("run.sites").where("site", site).only().at("source");
    }
};

TEST_P(SourceText, IsTrimmedAndBoundedAndOutlivesTheFile) {
    ok(tapped("./app", "--quiet", 1) + "; rm app.c app");
    EXPECT_EQ(text_at("app.c:3"), "MPI_Init(0, 0);");
    EXPECT_EQ(text_at("app.c:4"),
              "MPI_Barrier(MPI_COMM_WORLD); //" + std::string(166, 'x') + "...");
    EXPECT_EQ(text_at("app.c:5"), "MPI_Finalize(); }");
}

TEST_P(SourceText, IsUnknownOnceTheFileHasChanged) {
    ok("cp app.c built.c");
    for (const std::string change :
         {"sed -i s/0,/NULL,/ app.c",
          "sed s/0,/NULL,/ app.c >old; touch -d 2001-01-01 old; mv old app.c",
          "sed -i 1G app.c; cp app copy; mv copy app", "rm app.c", "rm app.c; mkfifo app.c"}) {
        ok("rm -f app.c; cp built.c app.c; touch app; sleep 0.02; " + change);
        record();
        EXPECT_EQ(text_at("app.c:3"), "") << change;
    }
}

TEST_P(SourceText, MayBeAnyLineOfAFortranCall) {
    write("app.f90", "use mpi\n"
                     "call mpi_init(i)\n"
                     "call MPI_BARRIER(MPI_COMM_WORLD, &\n"
                     "                 i)\n"
                     "call mpi_finalize(i)\n"
                     "end\n");
    ok("mpifort." + GetParam() + " -g app.f90 -o app");
    record();
    EXPECT_EQ(text_at("app.f90:2"), "call mpi_init(i)");
    EXPECT_THAT(text_at(table("timing.calls").where("function", "MPI_Barrier").only().at("site")),
                testing::AnyOf("call MPI_BARRIER(MPI_COMM_WORLD, &", "i)"));
}

INSTANTIATE_TEST_SUITE_P(, SourceText, testing::Values("mpich"));

} // namespace
} // namespace mpitap::test
