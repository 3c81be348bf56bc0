// MPI_T: `mpitap vars`, the mpit module, and mpitap's own variables.
#include "tests/support/shell.hpp"

#include <nlohmann/json.hpp>

namespace mpitap::test {
namespace {

using testing::Each;
using testing::StartsWith;

const std::string with_mpit = "--quiet --mca module timing,queues,rma,transport,probes,mpit ";
const std::string often = "--mca module_mpit_budget 100 ";
const std::string monitoring = "OMPI_MCA_pml_monitoring_enable=2 ";
const std::string over_ucx = "OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any "
                             "OMPI_MCA_pml_ucx_devices=any ";

class Mpit : public Job {
protected:
    Outcome record(const std::string& program, const std::string& environment = "",
                   const std::string& options = with_mpit, int ranks = 2) const {
        return ok("rm -rf out; " + environment + tapped(program, options, ranks));
    }
    Rows variable(const std::string& name, const std::string& rank) const {
        return table("mpit.variables").where("name", name).where("rank", rank);
    }
    std::string control(const std::string& name) const {
        return table("mpit.controls").where("name", name).where("rank", "0").only().at("value");
    }
    Rows listed(const std::string& arguments, const std::string& environment = "") const {
        Rows rows;
        const Outcome outcome = ok(environment + mpiexec() + "mpitap vars --json " + arguments);
        for (const auto& each : nlohmann::json::parse(outcome.out)) {
            Row& row = rows.emplace_back();
            for (const auto& [key, value] : each.items())
                row[key] = value.is_string() ? value.get<std::string>() : value.dump();
        }
        return rows;
    }
    /// A control variable of each library, and how the environment sets it to 5000.
    std::string setting() const {
        return on_openmpi() ? "btl_self_eager_limit" : "MPIR_CVAR_BCAST_SHORT_MSG_SIZE";
    }
    std::string set() const { return (on_openmpi() ? "OMPI_MCA_" : "") + setting() + "=5000 "; }
};

TEST_P(Mpit, PlainProgramReadsTheTrueQueueLengths) {
    build("tools/queue_lengths.c");
    const std::string rest = "drained 0\nposted 7\nfinalized 0\n";
    EXPECT_EQ(record("./queue_lengths 37").out, "flooded 37\nless ten 27\n" + rest);
    EXPECT_EQ(record("./queue_lengths 100", "", "--mca module mpit").out,
              "flooded 100\nless ten 90\n" + rest);
    EXPECT_EQ(record("./queue_lengths 3000 monitor").out, "flooded 3000\nless ten 2990\n" + rest);
    EXPECT_THAT(record("./queue_lengths 37", "", "").out, StartsWith("flooded absent\n"));
}

TEST_P(Mpit, ReaderThatCouldRaceWithTheLibraryGetsTheLatestSample) {
    build("tools/queue_lengths.c");
    const std::string options = often + "--mca module mpit --mca module_mpit_variables '*posted*'";
    EXPECT_THAT(record("./queue_lengths 37 serialized", "", options).out,
                StartsWith("flooded 37\n"));
    EXPECT_THAT(variable("unexpected_recvq_length", "1"), IsEmpty());
    // Open MPI's own figure leaves out the two wildcards.
    EXPECT_EQ(variable("pml_ob1_posted_recvq_length", "1").sum("value"), on_openmpi() ? 5 : 0);
    EXPECT_EQ(variable("posted_recvq_length", "1").only().at("value"), "7");
}

TEST_P(Mpit, LengthThatCannotBeMeasuredIsAnErrorAndNotZero) {
    build("tools/queue_lengths.c");
    const Outcome outcome = record("./queue_lengths 37 multiple", over_ucx);
    EXPECT_EQ(outcome.out,
              "flooded unknown\nless ten unknown\ndrained unknown\nposted 7\nfinalized 0\n");
    EXPECT_EQ(occurrences(outcome.err, "unexpected_recvq_length, which cannot be measured"), 1);
    EXPECT_THAT(variable("unexpected_recvq_length", "1"), IsEmpty());
    // Under Open MPI's UCX layer, ob1's variables are gone, and psm2's crash whoever reads them.
    const Rows catalog = table("mpit.catalog");
    EXPECT_THAT(catalog.where("name", "pml_ob1_unexpected_msgq_length"), IsEmpty());
    EXPECT_EQ(catalog.where("name", "mtl_psm2_tx_num").where("recorded", "false").size(),
              on_openmpi() ? 2 : 0);
}

TEST_P(Mpit, OwnVariablesBehaveAsTheStandardSays) {
    build("tools/own_variables.c", "-I'" + (prefix() / "include").string() + "'");
    EXPECT_EQ(record("./own_variables", "",
                     with_mpit + "--trace --mca module_mpit_variables 'mpitap_probes_*,nonsense'")
                  .out,
              "");
    std::vector<std::string> figures;
    for (const Row& row : table("mpit.variables").where("rank", "0"))
        if (row.at("class") != "timer")
            figures.push_back(row.at("name").substr(21) + " " + row.at("class") + " " +
                              row.at("rule") + " " + row.at("latest") + " " + row.at("unit"));
    EXPECT_THAT(figures, ElementsAre("cells counter sum 542 cells", "depth level max -2 grids",
                                     "depth_peak highwatermark max 9 grids",
                                     "sweep_calls counter sum 1 calls"));
    EXPECT_NEAR(variable("mpitap_probes_solver_sweep", "0").sum("value"),
                table("probes.regions").where("rank", "0").sum("seconds"), 1e-3);
    EXPECT_THAT(ok("mpitap export out --format text").out,
                HasSubstr("mpit.mpitap_probes_solver_cells value=542"));
    EXPECT_THAT(ok("mpitap report out").out,
                HasSubstr("no performance variable matches 'nonsense'"));
}

/// See tool_user.c for the steps: MPI runs from I to F, and MPI_T within parentheses.
TEST_P(Mpit, ProgramThatUsesMpiTItselfSeesNoDifference) {
    const auto expect_no_difference = [&](const std::string& steps,
                                          const std::string& environment = "") {
        const Outcome alone = ok(environment + mpiexec() + "./tool_user '" + steps + "'");
        const Outcome observed = record("./tool_user '" + steps + "'", environment);
        EXPECT_EQ(observed.out, alone.out) << steps;
        EXPECT_EQ(observed.err, alone.err) << steps;
        return alone.out;
    };
    build("tools/tool_user.c");
    // The thread level stays, and MPI_T stays closed although we use it. MPICH 5 opens it itself.
    const bool opens =
        ok(mpiexec(1) + "mpitap vars --performance").out.starts_with("MPICH Version: 5");
    EXPECT_EQ(occurrences(expect_no_difference("lIqlFl"), "MPI_T_pvar_get_num(&count) = 0"),
              opens ? 1 : 0);
    expect_no_difference("((lIql)l)lF");
    expect_no_difference("I(qlw)lF");
    EXPECT_EQ(control(on_openmpi() ? "coll_tuned_alltoall_small_msg" : "MPIR_CVAR_BCAST_MIN_PROCS"),
              on_openmpi() ? "200" : "77");
    // Open MPI itself crashes in an MPI_T_finalize that follows MPI_Finalize.
    const std::string transcript =
        expect_no_difference(on_openmpi() ? "(ImFl" : "(ImFl)l)", monitoring);
    EXPECT_EQ(occurrences(transcript, "MPI_T_pvar_read(session, handle, sent) = 0"),
              on_openmpi() ? 4 : 0);

    build("tools/tool_user.c", "-DBYPASS");
    expect_no_difference("{Il}F");
}

TEST_P(Mpit, VariablesAreRecordedForEachObjectByTheirClass) {
    build("tools/objects.c");
    record("./objects", monitoring + "OMPI_MCA_osc=sm,rdma,monitoring ", with_mpit + often, 3);
    EXPECT_THAT(ok("mpitap report out --table mpit.variables --format csv").out,
                StartsWith("rank,realm,name,class,value,"));
    const Row level = variable("unexpected_recvq_length", "1").only();
    EXPECT_GE(std::stod(level.at("value")), 25); // The library's own messages count too.
    EXPECT_EQ(level.at("class") + " " + level.at("rule"), "level max");
    if (!on_openmpi()) {
        EXPECT_THAT(table("mpit.catalog").column("source"), Each("mpitap"));
        return;
    }
    const Rows queue = variable("pml_ob1_unexpected_msgq_length", "1");
    const Row piled = queue.where("object", "piled").where("element", "0").only();
    EXPECT_GE(std::stod(piled.at("value")), 25);
    EXPECT_EQ(piled.at("latest"), "0");

    const Row reductions =
        variable("coll_monitoring_a2a_count", "2").where("object", "reduced").only();
    EXPECT_EQ(reductions.at("value") + " " + reductions.at("rule"), "5 sum");
    EXPECT_THAT(variable("osc_monitoring_messages_sent_size", "0").column("value"),
                ElementsAre("0", "0", "4"));
    // The other window is not osc rdma's, whose variable would show whatever lies in its memory.
    const Row retries = variable("osc_rdma_put_retry_count", "0").only();
    EXPECT_EQ(retries.at("object") + " " + retries.at("value"), "plain 0");

    // ob1 would read beyond its one peer on the side that has two members.
    record("./objects between", "", with_mpit, 3);
    EXPECT_THAT(table("mpit.variables").where("object", "between").column("rank"),
                ElementsAre("0", "0"));
}

TEST_P(Mpit, KilledJobKeepsItsValuesAndControls) {
    build("tools/objects.c");
    const std::string long_text(on_openmpi() ? 5000 : 200, 'x');
    const std::string text_setting =
        on_openmpi() ? "mpi_show_mca_params_file" : "MPIR_CVAR_NAMESERV_FILE_PUBDIR";
    EXPECT_NE(run(set() + (on_openmpi() ? "OMPI_MCA_" : "") + text_setting + "=" + long_text + " " +
                  tapped("./objects kill", often + "--mca module all", 3))
                  .status,
              0);
    const std::string name =
        on_openmpi() ? "pml_ob1_unexpected_msgq_length" : "unexpected_recvq_length";
    EXPECT_GE(variable(name, "1").sum("latest"), 24);
    EXPECT_THAT(ok("mpitap export out --format text --ranks 1").out,
                testing::ContainsRegex("mpit." + name + " value=2[4-7]"));
    EXPECT_EQ(control(setting()), "5000");
    EXPECT_EQ(control(text_setting), long_text);
    EXPECT_GT(table("mpit.controls").where("rank", "1").size(), 300);
}

TEST_P(Mpit, EqualRunsHaveEqualControls) {
    build("tools/tool_user.c");
    // Open MPI leaves some variables in unloaded memory if MPI_T is started before it.
    const auto controls = [&] {
        record("./tool_user '(IF'");
        return table("mpit.controls").where("rank", "0");
    };
    const Rows first = controls(), second = controls();
    ASSERT_EQ(first.size(), second.size());
    EXPECT_THAT(first.where("name", "btl_ofi_verbose").column("value"), Each("0"));
    // Open MPI 5 leaves this one on the stack.
    EXPECT_THAT(first.where("name", "mpi_ft_verbose").column("value"), Each(""));
    for (std::size_t i = 0; i < first.size(); ++i)
        EXPECT_EQ(first[i], second[i]);
}

TEST_P(Mpit, VarsListsEachVariableOnce) {
    const Rows all = listed("", set());
    const Row row = all.where("name", setting()).only();
    EXPECT_EQ(row.at("kind") + " " + row.at("value") + " " + row.at("binding"),
              "control 5000 none");
    EXPECT_GT(row.at("description").size(), 20);
    EXPECT_GT(all.size(), 300);
    if (on_openmpi()) {
        const Row queue = all.where("name", "pml_ob1_posted_recvq_length").only();
        EXPECT_EQ(queue.at("class") + " " + queue.at("type") + " " + queue.at("binding") + " " +
                      queue.at("value"),
                  "size uint32 communicator 0 0");
        EXPECT_EQ(all.where("name", "coll_monitoring_a2a_count").only().at("available"), "false");
        EXPECT_EQ(listed("--performance '*PSM2_tx_num'", over_ucx).only().at("value"), "null");
    }
    EXPECT_THAT(listed("--performance " + setting()), IsEmpty());
}

TEST_P(Mpit, VarsSaysWhyThereAreNone) {
    const std::string library = on_openmpi() ? "libmpi.so.40" : "libmpich.so.12";
    const Outcome outcome = ok("mpitap vars --library " + library + " unexpected");
    EXPECT_THAT(outcome.out, StartsWith(on_openmpi() ? "Open MPI" : "MPICH"));
    EXPECT_THAT(outcome.out, HasSubstr("write '*unexpected*'"));
    for (const std::string part : {"--enable-mpit-pvars", "queues.depth"})
        EXPECT_EQ(occurrences(outcome.out, part), on_openmpi() ? 0 : 1);
    EXPECT_THAT(ok(set() + "mpitap vars --library " + library + " " + setting()).out,
                HasSubstr("  " + setting() + " = 5000  ("));
}

MPITAP_ON_EACH_MPI(Mpit);

} // namespace
} // namespace mpitap::test
