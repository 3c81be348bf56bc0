// Parameters and components, through `mpitap info` and `mpitap run`.
#include "tests/support/shell.hpp"

#include <mpitap/component.hpp>

#include <nlohmann/json.hpp>

namespace mpitap::test {
namespace {

class Settings : public Shell {
protected:
    /// The value and source of `analysis_summary_rows`.
    std::string rows(const std::string& command) const {
        return ok(command +
                  " --parsable | sed -n 's/.*:analysis_summary_rows:\\(value\\|source\\)://p'"
                  " | tr -d '\"' | sed 's|.*/||' | xargs")
            .out;
    }

    void expect_refused(const std::string& options, const std::vector<std::string>& parts) const {
        const Outcome outcome = run("mpitap run " + options + " -- touch started");
        EXPECT_EQ(outcome.status, 2) << options;
        for (const auto& part : parts)
            EXPECT_THAT(outcome.err, HasSubstr(part));
        EXPECT_FALSE(fs::exists(directory / "started"));
    }
};

TEST_F(Settings, EachSourceOutranksTheOneBelowEvenInAMovedPrefix) {
    ok("mkdir 'new home'; cp -r " + prefix().string() + "/{bin,lib} 'new home'");
    std::string command = "'new home/bin/mpitap' info";
    EXPECT_EQ(rows(command), "6 default\n");
    write("new home/etc/mpitap/params.yaml", "analysis_summary_rows: 11");
    EXPECT_EQ(rows(command), "11 params.yaml:1\n");
    write(".config/mpitap/params.yaml", "analysis:\n  summary:\n    rows: 12");
    EXPECT_EQ(rows(command), "12 params.yaml:3\n");
    write("a.yaml", "analysis_summary_rows: 13");
    write("b.yaml", "analysis_summary: {rows: 14}");
    EXPECT_EQ(rows(command += " --config a.yaml"), "13 a.yaml:1\n");
    EXPECT_EQ(rows(command += " --config b.yaml"), "14 b.yaml:1\n");
    command.insert(0, "MPITAP_MCA_analysis_summary_rows=15 ");
    EXPECT_EQ(rows(command), "15 environment MPITAP_MCA_analysis_summary_rows\n");
    EXPECT_EQ(rows(command += " --mca analysis_summary_rows 16"), "16 command line\n");
    write("new home/etc/mpitap/params-override.yaml", "analysis_summary_rows: 17");
    EXPECT_EQ(rows(command), "17 params-override.yaml:1\n");
    EXPECT_THAT(ok(command).err, HasSubstr("command line: analysis_summary_rows stays '17'"));
}

TEST_F(Settings, MistakesStopTheRunBeforeItStarts) {
    write("bad.yaml", "# comment\nmodule_base_storage: driect\n");
    expect_refused("--config bad.yaml", {"bad.yaml:2", "one of auto, direct, copy", "'direct'?"});
    expect_refused("--config bad.yaml --mca module_base_storage auto", {"bad.yaml:2"});
    expect_refused("--config absent.yaml", {"absent.yaml: No such file"});
    expect_refused("--mca module_timing_skp local", {"did you mean 'module_timing_skip'?"});
    expect_refused("--mca module ^timng", {"unknown component 'timng'", "'timing'?"});
    expect_refused("--mca module timing,^timing", {"'^' goes once"});
    expect_refused("--mca module ''", {"names no component"});
    expect_refused("--mca clock ^tsc,monotonic", {"none is left"});
    expect_refused("--mca analysis_summary_rows -1", {"an integer from 1"});
    expect_refused("--mca module_base_heartbeat 5", {"with ns, us, ms"});
    expect_refused("--mca mca_component_path nowhere", {"'nowhere' is not a directory"});
    expect_refused("-o a --mca output b", {"set twice"});
    expect_refused("--mca module none --mca module_timing_skip local", {"would have no effect"});
}

TEST_F(Settings, NothingIsTakenFromTheWorkingDirectory) {
    for (const char* file : {"params.yaml", ".config/mpitap/params.yaml",
                             "mpitap_module_planted.so", "~/mpitap_module_planted.so"})
        write(file, "planted: 1\n");
    write(".openmpi/mca-params.conf", "orte_fork_agent = planted\n");
    for (const std::string home : {"-u HOME", "HOME=", "HOME=."}) {
        const std::string mpitap =
            "env " + home + " LTDL_LIBRARY_PATH=: MPITAP_MCA_mca_component_path=:/usr::, mpitap ";
        EXPECT_THAT(ok(mpitap + "info").out, Not(HasSubstr("planted")));
        EXPECT_THAT(ok(mpitap + "run -q -- env").out, Not(HasSubstr("planted")));
        EXPECT_THAT(run(mpitap + "info --mca mca_component_path '~'").err,
                    HasSubstr("'~' needs HOME"));
    }
}

TEST_F(Settings, YamlOutputReadsBack) {
    const std::string settings =
        " --mca module ^timing --mca output 'a: #b' --mca clock_tsc_priority 3";
    const std::string values = " --all --parsable | grep :value:";
    ok("mpitap info --all --yaml" + settings + " >saved.yaml");
    EXPECT_EQ(ok("mpitap info --config saved.yaml" + values).out,
              ok("mpitap info" + settings + values).out);
}

TEST_F(Settings, PriorityChoosesTheClock) {
    EXPECT_THAT(ok("mpitap info --mca clock_monotonic_priority 99").out,
                HasSubstr("clock monotonic: version " MPITAP_VERSION ", compiled in, selected"));
}

TEST_F(Settings, InfoDescribesAnOutsidePlugin) {
    build_plugin();
    const std::string info = "mpitap info --mca mca_component_path plugins ";
    const std::string text = ok(info).out;
    for (const char* part : {"module sample: version 7.7, plugin, not selected",
                             "Counts collectives", "module_sample_note = 'none' (default",
                             "table sample.counts", "mpich,openmpi", "configure"})
        EXPECT_THAT(text, HasSubstr(part));
    EXPECT_THAT(text, Not(HasSubstr("module_sample_throw_at")));
    EXPECT_THAT(ok(info + "--param module sample --parsable").out,
                HasSubstr("mca:module:sample:param:module_sample_throw_at:level:9\n"));
    const auto json = nlohmann::json::parse(ok(info + "--param module sample --json").out);
    EXPECT_EQ(json["components"][0]["tables"][0]["columns"][2]["rule"], "sum");
}

TEST_F(Settings, BrokenPluginGetsItsRealReason) {
    const std::string options = "--mca mca_component_path plugins --mca module ";
    build_plugin("sample", "-DSAMPLE_ABI=999");
    expect_refused(options + "sample", {"built for component ABI 999"});
    ok("cp plugins/mpitap_module_sample.so plugins/mpitap_module_renamed.so");
    expect_refused(options + "renamed", {"does not define mpitap_module_renamed_component"});
    write("needy.c", "void absent(void); void use(void) { absent(); }");
    ok("cc -shared -fPIC needy.c -o plugins/mpitap_module_needy.so");
    expect_refused(options + "needy", {"undefined symbol: absent"});
    write("plugins/mpitap_module_text.so", std::string(100, 'x'));
    expect_refused(options + "text", {"invalid ELF header"});
    EXPECT_THAT(ok("mpitap info " + options + "timing").out, HasSubstr("undefined symbol: absent"));
}

} // namespace
} // namespace mpitap::test
