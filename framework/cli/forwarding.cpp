#include "framework/cli/forwarding.hpp"

#include "framework/cli/child.hpp"
#include "framework/mca/installation.hpp"
#include "framework/runtime/launch/launcher.hpp"
#include "framework/store/files.hpp"
#include "params/parse.hpp"

#include <algorithm>
#include <unistd.h>

namespace mpitap::cli {
namespace {

namespace fs = std::filesystem;
using params::Words;
using runtime::variable;

/// An MCA parameter of Open MPI's launcher that names a command to put before each rank's. Unlike
/// -x and mca_base_env_list, which exclude each other, it holds for every context of every job.
struct AgentParameter {
    const char* prefix; ///< Of its variable.
    const char* name;
    const char* user_file;
    const char* system_file;
};

constexpr std::array agent_parameters{
    AgentParameter{"OMPI_MCA_", "orte_fork_agent", ".openmpi/mca-params.conf",
                   "openmpi-mca-params.conf"},
    AgentParameter{"PRTE_MCA_", "odls_base_exec_agent", ".prte/mca-params.conf",
                   "prte-mca-params.conf"},
};

/// The strongest first. Where the system's is was decided when Open MPI was built, so it is sought
/// beside each launcher in sight.
std::vector<fs::path> files_that_set(const AgentParameter& parameter, Words command) {
    std::vector<fs::path> files;
    for (const auto& file :
         params::split(variable(parameter.prefix + std::string("mca_base_param_files")), ",:"))
        files.emplace_back(file);
    if (!files.empty())
        return files;
    if (const auto home = params::home_directory())
        files.push_back(fs::path(*home) / parameter.user_file);
    command.emplace_back("mpiexec");
    for (const auto& word : command)
        if (const auto launcher = is_launcher(word) ? find_executable(word) : std::nullopt) {
            const fs::path prefix = fs::canonical(*launcher).parent_path().parent_path();
            files.push_back((prefix == "/usr" ? "/etc/openmpi" : prefix / "etc") /
                            parameter.system_file);
        }
    return files;
}

/// The agent that the user or the site has set, which ours must not displace.
std::string own_agent(const AgentParameter& parameter, const Words& command) {
    if (const char* set = std::getenv((parameter.prefix + std::string(parameter.name)).c_str()))
        return set;
    for (const fs::path& file : files_that_set(parameter, command)) {
        const Words lines = params::split(store::read_if_present(file).value_or(""), "\n");
        for (auto line = lines.rbegin(); line != lines.rend(); ++line)
            if (const std::size_t equals = line->find('=');
                equals != std::string::npos &&
                params::trim(line->substr(0, equals)) == parameter.name)
                return std::string(params::trim(line->substr(equals + 1)));
    }
    return {};
}

void through_open_mpi(const Words& command, const fs::path& library, const std::string& handover) {
    const Words ours{std::string(agent::exec_agent_loader), "--preload", library, "/usr/bin/env",
                     handover};
    // Open MPI splits the agent at spaces, and shows it to a remote shell.
    if (!std::all_of(ours[2].begin(), ours[2].end(), agent::is_plain) || !fs::exists(library) ||
        !find_executable(ours[0]) || !find_executable(ours[3]))
        return;
    for (const AgentParameter& parameter : agent_parameters) {
        Words words = params::split(own_agent(parameter, command), " ");
        if (words.size() >= ours.size() && fs::path(words[2]).filename() == library.filename())
            words.erase(words.begin(), words.begin() + std::ssize(ours)); // An outer run's.
        words.insert_range(words.begin(), ours);
        setenv((parameter.prefix + std::string(parameter.name)).c_str(),
               params::join(words, " ").c_str(), 1);
    }
}

bool limits_exports(std::string_view text) {
    return text.contains("--export") || text.contains("_EXPORT_ENV");
}

/// Whether there is any sign that srun will not forward everything, as it does by default.
bool srun_may_withhold(const Words& command) {
    constexpr std::uintmax_t largest_script = 1 << 20;
    for (const char* name : {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV", "SBATCH_EXPORT"})
        if (const std::string value = params::lower(variable(name));
            !value.empty() && value != "all")
            return true;
    return std::ranges::any_of(command, [](const std::string& word) {
        const fs::path file = find_executable(word).value_or(word);
        std::error_code not_a_file;
        const std::string text = fs::file_size(file, not_a_file) <= largest_script
                                     ? store::read_if_present(file).value_or("")
                                     : "";
        return limits_exports(word) || (!text.contains('\0') && limits_exports(text));
    });
}

void through_srun(const fs::path& prolog, const std::string& handover) {
    constexpr const char* name = "SLURM_TASK_PROLOG";
    if (const std::string own = variable(name);
        !own.empty() && fs::path(own).filename() != prolog.filename())
        setenv(agent::slurm_own_prolog, fs::absolute(find_executable(own).value_or(own)).c_str(),
               1);
    setenv(name, prolog.c_str(), 1);
    setenv(agent::slurm_handover, handover.c_str(), 1);
}

} // namespace

bool is_launcher(const std::string& command) {
    const std::string name = fs::path(command).filename();
    return name.starts_with("mpiexec") || name.starts_with("mpirun") ||
           params::contains({"srun", "orterun", "prterun", "aprun", "jsrun", "flux"}, name);
}

void arrange_forwarding(const Words& command, const agent::Variables& preload) {
    agent::Variables variables = preload;
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (const std::string_view setting = *entry; setting.starts_with("MPITAP_"))
            variables.emplace_back(setting.substr(0, setting.find('=')),
                                   setting.substr(setting.find('=') + 1));
    const std::string handover = agent::encode(variables);
    const fs::path agents = mca::Installation::of_command().plugin_directory();
    through_open_mpi(command, agents / "exec_agent.so", handover);
    // A prolog costs each task a process, and fails it on a host without mpitap.
    if (const fs::path prolog = agents / "mpitap-task-prolog";
        fs::exists(prolog) &&
        (srun_may_withhold(command) || !variable(agent::slurm_handover).empty()))
        through_srun(prolog, handover);
}

} // namespace mpitap::cli
