// mpitap run
#include "framework/cli/child.hpp"
#include "framework/cli/command.hpp"
#include "framework/cli/forwarding.hpp"
#include "framework/cli/reader.hpp"
#include "framework/runtime/launch/output.hpp"
#include "framework/runtime/launch/program_name.hpp"
#include "framework/store/process.hpp"
#include "params/parse.hpp"

#include <fmt/chrono.h>

#include <iostream>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitap::cli {
namespace {

namespace fs = std::filesystem;
using params::Words;

bool only_queues_a_job(const Words& command) {
    return fs::path(command.front()).filename() == "sbatch" &&
           !params::contains(command, "--wait") && !params::contains(command, "-W");
}

bool may_call_mpi(const std::string& word) {
    if (fs::path(word).filename().native().starts_with("python"))
        return true;
    try {
        const store::DebugInfo binary(find_executable(word).value_or(""));
        return binary.mentions("MPI_") || binary.mentions("mpi_");
    } catch (const std::runtime_error&) {
        return false;
    }
}

/// Any wrapper may come first, and a shell's command is one word. But a program's own argument may
/// well be called `flux` or `srun`, so a launcher must have a program after it, and none of MPI's
/// before it.
bool starts_launcher(const Words& command) {
    if (is_launcher(command.front()))
        return true;
    Words programs;
    bool is_script = false;
    for (const std::string& word : command) {
        for (const auto& part : is_script ? params::split(word, " \t\n;") : Words{word})
            if (find_executable(part))
                programs.push_back(part);
        is_script = word == "-c";
    }
    const auto launcher = std::ranges::find_if(programs, is_launcher);
    return programs.end() - launcher > 1 && std::none_of(programs.begin(), launcher, may_call_mpi);
}

/// A guess, for the directory's name and for hints: the first executable after the launcher.
std::span<const std::string> program_in(const Words& command) {
    const auto launcher = std::ranges::find_if(command, is_launcher);
    const auto program = launcher == command.end()
                             ? launcher
                             : std::find_if(launcher + 1, command.end(), find_executable);
    return {program != command.end() ? program : command.begin(), command.end()};
}

agent::Variables preload() {
    const fs::path library = mca::Installation::of_command().entry_library();
    if (!fs::exists(library))
        throw std::runtime_error(library.string() + " is missing; run 'make install'");
    if (library.string().contains(':'))
        throw std::runtime_error(library.string() +
                                 " cannot be preloaded, as its path has a colon; "
                                 "move mpitap's prefix");
    // LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not.
    if (!library.string().contains(' '))
        return {{"LD_PRELOAD", library}};
    return {{"LD_LIBRARY_PATH", library.parent_path()}, {"LD_PRELOAD", library.filename()}};
}

void prepare_environment(const Settings& settings, const fs::path& output) {
    params::CommandLine handed_on = settings.command_line();
    if (!output.empty()) {
        std::erase_if(handed_on.values, [](const auto& value) { return value.first == "output"; });
        handed_on.values.emplace_back("output", fs::absolute(output));
    }
    handed_on.export_to_environment();
    for (const auto& [name, entry] : preload())
        agent::prepend(name, entry);
}

/// With what --trace stands for.
Settings settings_of(const RunOptions& options) {
    Settings settings = options.settings;
    if (!options.trace)
        return settings;
    Words modules{"eventlog"};
    const auto configuration = settings.configure();
    for (const mca::Entry& entry : configuration.entries())
        if (entry.framework == "module" && entry.name != "eventlog" &&
            (entry.selected || entry.name == "probes"))
            modules.push_back(entry.name);
    configuration.selected("module"); // Throws if one that was asked for cannot be had.
    std::erase_if(settings.values, [](const auto& value) { return value.first == "module"; });
    settings.values.emplace_back("module", params::join(modules, ","));
    return settings;
}

/// Everything that could be wrong with the settings comes out here, before the job starts.
mca::Configuration check(const Settings& settings, const std::function<void(std::string)>& warn) {
    auto configuration = settings.configure();
    for (const auto& framework : mca::frameworks())
        configuration.selected(framework.name());
    for (const auto& warning : configuration.parameters().warnings())
        warn(warning);
    settings.refuse({"format"}, "it is for 'mpitap report'");
    for (const mca::Entry& entry : configuration.entries())
        if (!entry.selected && entry.framework != "clock")
            settings.refuse({entry.prefix()}, entry.name + " is not selected, as " + entry.verdict);
    return configuration;
}

store::Directory claim_directory(const std::string& output, const std::string& program,
                                 const std::string& launch) {
    const std::string name = runtime::default_directory_name(
        program, fmt::format("{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr))));
    const store::Directory wanted(output.empty() ? name : output);
    for (int attempt = 1;; ++attempt) {
        if (auto choice = wanted.choice(attempt, {}); choice.claim_for_launch(launch))
            return choice;
        if (!output.empty())
            throw wanted.occupied();
    }
}

std::string why_nothing(const std::string& program, int wait_status) {
    try {
        if (const auto file = find_executable(program)) {
            if ((fs::status(*file).permissions() & (fs::perms::set_uid | fs::perms::set_gid)) !=
                fs::perms::none)
                return program + " is set-user-id or set-group-id, so nothing can be preloaded";
            if (store::DebugInfo(*file).defines("PMPI_Init"))
                return program + " has MPI linked in statically; link it to the shared library";
        }
    } catch (const std::runtime_error&) {
        // A script, about which there is nothing more to tell.
    }
    if (wait_status != 0)
        return "the command failed before any process started MPI";
    return "no process called MPI_Init, or had probes for the probes module, with mpitap loaded "
           "and a module selected. If the ranks ran with a cleared environment, "
           "use: mpiexec ... mpitap run -- PROGRAM";
}

/// A launcher that was told to stop may exit a moment before its ranks do.
void await_ranks(const store::Directory& directory) {
    const auto alive = [&](const fs::path& file) {
        try {
            return store::Rank(directory, file).state() == store::Rank::State::running;
        } catch (const std::runtime_error&) {
            return false;
        }
    };
    int waits = 0;
    for (const auto& file : directory.rank_files())
        for (; waits < 100 && alive(file); ++waits)
            usleep(20'000);
}

void summarize(mca::Configuration& configuration, const store::Directory& directory, bool quiet) {
    Reader reader(configuration, directory); // Also saves the sites while the binaries are fresh.
    if (reader.run().empty() || quiet)
        return; // A rank has said why there is nothing.
    const auto& entries = configuration.entries();
    const auto text = std::ranges::find_if(entries, [](const mca::Entry& entry) {
        return entry.prefix() == "format_text_" && entry.descriptor != nullptr;
    });
    std::cerr << '\n';
    if (text != entries.end())
        configuration.create<Format>(*text)->write_report(std::cerr, reader.run(),
                                                          reader.summary());
    std::cerr << '\n';
    say("more with: mpitap report " + directory.path().string() + " --list");
}

void conclude(mca::Configuration& configuration, const RunOptions& options,
              const store::Directory& directory, const std::string& launch, int wait_status) {
    if (!directory.launched_by(launch))
        return say("nothing is left of the recording: " + directory.path().string() +
                   " was removed");
    if (wait_status == 0 && only_queues_a_job(options.command))
        return say("sbatch has only queued the job. Once it runs, read it with: mpitap report " +
                   directory.path().string() +
                   ". For a summary in the job's output, put 'mpitap run --' before the launcher "
                   "in its script instead");
    if (!directory.holds_job()) {
        directory.abandon();
        if (std::error_code ignored; configuration.parameters().string("output").empty())
            fs::remove(directory.path(), ignored);
        if (wait_status == 0 && fs::exists(directory.path()))
            say("if the ranks ran on hosts that do not share " + directory.path().string() +
                ", each has its own, for 'mpitap gather'. On this one:");
        return say("nothing was recorded: " +
                   why_nothing(program_in(options.command).front(), wait_status));
    }
    constexpr int most_summaries = 4; // The first one's notes name the rest.
    int summaries = 0;
    for (const store::Directory& job : directory.jobs()) {
        // Ranks may outlive a launcher that was killed.
        if (!WIFSIGNALED(wait_status))
            job.mark_ended();
        if (wait_status != 0)
            await_ranks(job);
        summarize(configuration, job, options.quiet || ++summaries > most_summaries);
    }
}

int run_around_launcher(const RunOptions& options) {
    const Settings settings = settings_of(options);
    auto configuration = check(settings, say);
    if (configuration.selected("module").empty()) {
        if (!options.quiet)
            say("nothing will be recorded, as no module is selected");
        prepare_environment(settings, {});
        become(options.command);
    }
    const std::string launch = store::unique_name();
    const store::Directory directory =
        claim_directory(configuration.parameters().string("output"),
                        runtime::program_name(program_in(options.command)), launch);
    prepare_environment(settings, directory.path());
    setenv(runtime::launch_variable, launch.c_str(), 1);
    arrange_forwarding(options.command, preload());

    const int wait_status = run_child(options.command);
    try {
        conclude(configuration, options, directory, launch, wait_status);
    } catch (const std::exception& error) {
        say(std::string("no summary: ") + error.what());
    }
    return mirror(wait_status);
}

int run_as_rank(const RunOptions& options, const runtime::Launched& launched) {
    const auto say_once = [&](const std::string& text) {
        runtime::say_once_on_host(launched, text);
    };
    std::string output;
    Settings settings;
    try {
        if (!find_executable(options.command.front())) // Before the directory is claimed.
            throw std::runtime_error("cannot run " + params::quote(options.command.front()) +
                                     ": there is no such executable");
        // The observed process gives the warnings itself.
        const auto configuration =
            check(settings = settings_of(options), [](const std::string&) {});
        output = configuration.parameters().string("output");
        // A spawned process that refused would take the job of its parents with it.
        if (const store::Directory wanted(output);
            !output.empty() && launched.job.launch.empty() && !launched.job.spawned &&
            !configuration.selected("module").empty() && !wanted.claim_for_job(launched.job))
            throw wanted.occupied();
    } catch (const std::runtime_error& error) {
        say_once(error.what());
        // A launcher kills all ranks when one fails, so the one that speaks needs a moment.
        usleep(200'000);
        return dynamic_cast<const params::Error*>(&error) != nullptr ? bad_usage : failure;
    }
    prepare_environment(settings, output);
    become(options.command);
}

} // namespace

int run(const RunOptions& options) {
    const auto launched = runtime::Launched::detect();
    // An interactive shell in an allocation looks like a job of one rank.
    const bool is_rank = launched.by_launcher && (launched.size != 1 || launched.job.spawned) &&
                         !starts_launcher(options.command);
    return is_rank ? run_as_rank(options, launched) : run_around_launcher(options);
}

} // namespace mpitap::cli
