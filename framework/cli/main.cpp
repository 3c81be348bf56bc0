// The command line of `mpitap`.
#include "framework/cli/command.hpp"
#include "framework/cli/manual.hpp"
#include "framework/store/read/progress.hpp"
#include "params/parse.hpp"

#include <CLI/CLI.hpp>

namespace mpitap::cli {
namespace {

void add_settings(CLI::App& command, Settings& settings) {
    command.add_option("--mca", settings.values, "Set a parameter; see 'mpitap info --all'")
        ->option_text("NAME VALUE")
        ->allow_extra_args(false);
    command.add_option("--config", settings.files, "Read parameters from a YAML file")
        ->option_text("FILE")
        ->allow_extra_args(false);
}

void add_parameter_option(CLI::App& command, Settings& settings, const std::string& flags,
                          const std::string& parameter, const std::string& placeholder,
                          const std::string& help) {
    command
        .add_option_function<std::string>(
            flags,
            [&settings, parameter](const std::string& value) {
                settings.values.emplace_back(parameter, value);
            },
            help)
        ->option_text(placeholder);
}

void add_list(CLI::App& command, const std::string& flags, std::vector<std::string>& words,
              const std::string& placeholder, const std::string& help) {
    command.add_option(flags, words, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->option_text(placeholder);
}

/// Any number of words, each as it was typed. CLI11 reads "[a,b]" as two words wherever it allows
/// extra ones, so these are all expected instead, and fewer are taken.
CLI::Option* add_words(CLI::App& command, const std::string& name, std::vector<std::string>& words,
                       const std::string& help) {
    return command.add_option(name, words, help)
        ->expected(1 << 24)
        ->allow_extra_args(false)
        ->take_all();
}

template <class Options>
std::pair<CLI::App&, Options&> add_command(CLI::App& app, Action& action, const std::string& name,
                                           const std::string& help, int (*work)(const Options&)) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app.add_subcommand(name, help);
    command.callback([&action, options, work] { action = [=] { return work(*options); }; });
    add_settings(command, options->settings);
    return {command, *options};
}

void add_run(CLI::App& app, Action& action) {
    auto [command, options] = add_command(app, action, "run", "Record an MPI job", run);
    add_parameter_option(command, options.settings, "-o,--output", "output", "DIR",
                         "The run directory; by default a new mpitap-PROGRAM-...");
    command.add_flag("-q,--quiet", options.quiet, "Print no summary");
    command.add_flag("--trace", options.trace, "Add the eventlog and probes modules");
    add_words(command, "command", options.command, "The launcher or the program, after --")
        ->required();
    command.positionals_at_end();
    command.footer(
        "Runs the command with mpitap preloaded, and leaves a directory for 'mpitap report', even\n"
        "if the job hangs or is killed. Compile with -g to get source lines. Signals are passed "
        "on.\n"
        "mpitap run -- mpiexec -n 2 ./app  Print a summary when the job ends\n"
        "mpitap run --trace -o out -- mpiexec -n 2 ./app  Also find who made whom wait\n"
        "mpiexec -n 2 mpitap run -- ./app  Only record");
}

void add_info(CLI::App& app, Action& action) {
    auto [command, options] =
        add_command(app, action, "info", "List components, parameters and tables", info);
    command.add_flag("-a,--all", options.all, "Every parameter and every table's columns");
    command.add_option("--param", options.component, "One component; either name may be 'all'")
        ->expected(2)
        ->option_text("FRAMEWORK COMPONENT");
    command.add_option("--level", options.level, "Parameters up to this level; by default 3")
        ->check(CLI::Range(1, 9))
        ->option_text("1-9");
    auto* parsable = command.add_flag("--parsable", options.parsable, "Lines as ompi_info's");
    auto* json = command.add_flag("--json", options.json, "JSON")->excludes(parsable);
    auto* yaml =
        command.add_flag("--yaml", options.yaml, "A parameter file")->excludes(parsable, json);
    command.add_option("--probes", options.probes, "The probes in a binary, which is not run")
        ->option_text("BINARY")
        ->excludes(yaml)
        ->excludes("--all", "--param", "--level");
    command.footer(
        "Shows this build, which components are selected, and each parameter's value and source.\n"
        "mpitap info --param module queues  One module's parameters and tables\n"
        "mpitap info --yaml  A parameter file to start from");
}

void add_clocks(CLI::App& command, std::string& file) {
    command.add_option("--clocks", file, "Start from what 'mpitap clocksync' measured")
        ->option_text("FILE");
}

void add_report(CLI::App& app, Action& action) {
    auto [command, options] =
        add_command(app, action, "report", "Read a run: finished, killed or running", report);
    command.add_option("DIR", options.directory, "The run directory")->required();
    auto* table = command.add_option("--table", options.table, "One whole table, not the summary")
                      ->option_text("NAME");
    command.add_flag("--list", options.list, "The run's tables")->excludes(table);
    command.add_option("--ranks", options.ranks, "Only these ranks, such as 0-3,8")
        ->option_text("LIST");
    add_list(command, "--function", options.functions, "PATTERNS",
             "Only these MPI functions, such as 'MPI_Wait*,MPI_Recv'");
    add_list(command, "--site", options.sites, "PATTERNS", "Only these sites, such as 'halo.c:*'");
    add_list(command, "--group-by", options.group_by, "COLUMNS",
             "Combine the rows that agree in these, such as function,site");
    add_list(command, "--sort", options.sort_by, "COLUMNS",
             "Order the rows by these; figures go from the largest down");
    command.add_option("--top", options.top, "Only the first N rows")
        ->check(CLI::Range(1, 1'000'000'000))
        ->option_text("N");
    add_parameter_option(command, options.settings, "--format", "format", "NAME",
                         "text, csv, json or html");
    command.add_option("-o,--output", options.output, "Write here")->option_text("FILE");
    add_clocks(command, options.clocks);
    command.footer(
        "Prints a summary, which for an unfinished job starts with where each rank waits, or a "
        "table.\n"
        "mpitap report out  The summary\n"
        "mpitap report out --list  The tables that the run has\n"
        "mpitap report out --table timing.calls --format csv  One of them, for a script");
}

void add_export(CLI::App& app, Action& action) {
    auto [command, options] =
        add_command(app, action, "export", "Write out a run's event log", export_trace);
    command.add_option("DIR", options.directory, "The run directory")->required();
    add_parameter_option(command, options.settings, "--format", "format", "NAME",
                         "text, perfetto or otf2");
    command.add_option("-o,--output", options.output, "Write here; for otf2, a new directory")
        ->option_text("PATH");
    command.add_option("--from", options.from, "Only what ends after this, such as 1.5s")
        ->option_text("TIME");
    command.add_option("--to", options.to, "Only what begins before this")->option_text("TIME");
    command.add_option("--ranks", options.ranks, "Only these, such as 0-3,8")->option_text("LIST");
    add_clocks(command, options.clocks);
    command.footer("The run must have been recorded with 'mpitap run --trace'.\n"
                   "mpitap export out --to 2s --ranks 0  The first rank's first events, as text\n"
                   "mpitap export out --format perfetto -o trace.pftrace  For ui.perfetto.dev");
}

void add_mean(CLI::App& app, Action& action) {
    auto [command, options] =
        add_command(app, action, "mean", "Average several runs, keeping their spread", mean);
    add_words(command, "RUN", options.runs, "Runs, or earlier means")->required();
    command.add_option("-o,--output", options.output, "The run directory to make")
        ->option_text("DIR")
        ->required();
    command.add_flag("-q,--quiet", options.quiet, "Print no summary");
    command.footer("Averages every table by its columns' rules. Every command reads the result, "
                   "and 'mpitap diff'\n"
                   "then says whether a change exceeds the spread.\n"
                   "mpitap mean -o usual run1 run2  Make a baseline");
}

void add_diff(CLI::App& app, Action& action) {
    auto [command, options] =
        add_command(app, action, "diff", "Show what changed from one run to another", diff);
    command.add_option("A", options.before, "The earlier run, or a mean")->required();
    command.add_option("B", options.after, "The later one")->required();
    command.add_option("-o,--output", options.output, "Also save B less A as a run directory")
        ->option_text("DIR");
    command.add_option("--table", options.table, "One whole table, such as diff.changes")
        ->option_text("NAME");
    add_parameter_option(command, options.settings, "--format", "format", "NAME",
                         "text, csv, json or html");
    command
        .add_option_function<std::string>(
            "--fail-above",
            [&limit = options.fail_above](const std::string& text) { limit = text; },
            "Exit with 1 if the run time grew by more than this, such as 10%")
        ->option_text("PERCENT");
    add_list(command, "--fail-on", options.fail_on, "PATTERNS",
             "Check these figures instead, such as run.ranks.mpi_seconds or 'queues.depth.peak'");
    command.get_option("--fail-on")->needs("--fail-above");
    command.footer(
        "The runs may differ in MPI library, rank count and build; sites whose lines moved are "
        "matched.\n"
        "mpitap diff before after  What changed most, and what was set up differently\n"
        "mpitap diff before after --table diff.changes --format csv  Every figure\n"
        "mpitap diff --fail-above 10% before before  A regression check, which this passes");
}

void add_library(CLI::App& command, std::string& file) {
    command.add_option("--library", file, "The MPI library, if the loader does not find it")
        ->option_text("FILE");
}

void add_vars(CLI::App& app, Action& action) {
    auto [command, options] = add_command(
        app, action, "vars", "List the MPI library's MPI_T variables; run it under mpiexec", vars);
    add_words(command, "PATTERN", options.patterns, "Only these, such as '*unexpected*'");
    auto* performance =
        command.add_flag("--performance", options.performance, "Only performance variables");
    command.add_flag("--control", options.control, "Only control variables")->excludes(performance);
    add_library(command, options.library);
    add_parameter_option(command, options.settings, "--format", "format", "NAME",
                         "text, csv or json");
    command.add_flag_callback(
        "--json",
        [&settings = options.settings] { settings.values.emplace_back("format", "json"); },
        "The same as --format json");
    command.footer("Shows each performance and control variable's class, type, binding, value and "
                   "description.\n"
                   "mpiexec -n 1 mpitap vars --performance  What the library measures\n"
                   "mpiexec -n 1 mpitap vars '*eager*' --json  Some of its settings");
}

void add_gather(CLI::App& app, Action& action) {
    auto [command, options] = add_command(
        app, action, "gather", "Make one run of directories written on several hosts", gather);
    add_words(command, "PART", options.parts, "Each host's directory")->required();
    command.add_option("-o,--output", options.output, "The run directory to make or add to")
        ->option_text("DIR")
        ->required();
    command.footer(
        "It may be repeated as parts arrive, and run on every host at once. The parts stay.\n"
        "mpitap gather -o whole node1 node2  From copies of two hosts' directories");
}

void add_clocksync(CLI::App& app, Action& action) {
    auto [command, options] = add_command(
        app, action, "clocksync", "Compare the hosts' clocks; run it under mpiexec", clocksync);
    command.add_option("-o,--output", options.output, "Also write a file for --clocks")
        ->option_text("FILE");
    command
        .add_option("--duration", options.duration, "How long to watch the drift; by default 2s")
        ->option_text("TIME");
    add_library(command, options.library);
    add_parameter_option(command, options.settings, "--format", "format", "NAME",
                         "text, csv or json");
    command.footer(
        "Prints each host's offset from the first, its drift and its round trip.\n"
        "mpiexec -n 2 mpitap clocksync --duration 1s -o clocks.json  For 'mpitap report --clocks'");
}

void add_top(CLI::App& app, Action& action) {
    auto [command, options] = add_command(app, action, "top", "Watch a running job", top);
    command.add_option("DIR", options.directory, "The run directory")->required();
    command.add_option("-i,--interval", options.interval, "Time between views; by default 1s")
        ->option_text("DURATION");
    command.add_option("-n,--count", options.count, "Stop after N views, or when the job ends")
        ->check(CLI::Range(1, 1'000'000'000))
        ->option_text("N");
    command.footer("Shows each rank's share of time in MPI, its rates and its current call, until "
                   "the job ends.\n"
                   "It only reads the run's files, so it cannot disturb the job.\n"
                   "mpitap top out --interval 5s  A new view every five seconds");
}

int dispatch(int argc, char** argv) {
    CLI::App app("Shows why an MPI job is slow or stuck.", "mpitap");
    app.set_version_flag("--version", "mpitap " MPITAP_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "It works on the MPI that is installed, with no rebuild: put 'mpitap run --' in front\n"
        "of the launcher.\n"
        "mpitap run -o out -- mpiexec -n 2 ./app  Record a job, and print a summary\n"
        "mpitap report out  Read it again, or while it runs");
    Action action;
    add_run(app, action);
    add_report(app, action);
    add_top(app, action);
    add_export(app, action);
    add_diff(app, action);
    add_mean(app, action);
    add_gather(app, action);
    add_clocksync(app, action);
    add_vars(app, action);
    add_info(app, action);
    add_manual(app, action);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_usage;
    }
    if (!action) {
        std::cerr << app.help();
        return bad_usage;
    }
    store::Progress::allow();
    const int status = action();
    if (!std::cout.flush())
        throw std::runtime_error("cannot write to standard output");
    return status;
}

} // namespace
} // namespace mpitap::cli

int main(int argc, char** argv) {
    using namespace mpitap;
    try {
        return cli::dispatch(argc, argv);
    } catch (const params::Error& error) {
        cli::say(error.what());
        return cli::bad_usage;
    } catch (const std::invalid_argument& error) {
        cli::say(error.what());
        return cli::bad_usage;
    } catch (const std::exception& error) {
        cli::say(error.what());
        return cli::failure;
    }
}
