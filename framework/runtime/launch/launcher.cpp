#include "framework/runtime/launch/launcher.hpp"

#include "framework/store/files.hpp"
#include "framework/store/process.hpp"
#include "params/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <unistd.h>

namespace mpitap::runtime {
namespace {

int number_in(const char* name, int otherwise) {
    const std::string text = variable(name);
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
}

/// Hydra puts no job id in the environment, but its proxy's arguments name mpiexec's port.
std::string hydra_job() {
    for (std::int64_t pid = getppid(); pid > 1;) {
        const auto arguments = params::split(
            store::read_if_present("/proc/" + std::to_string(pid) + "/cmdline").value_or(""),
            std::string_view("\0", 1));
        const auto value_of = [&](std::string_view option) {
            const auto found = std::ranges::find(arguments, option);
            return arguments.end() - found > 1 ? found[1] : "";
        };
        if (!arguments.empty() && arguments[0].ends_with("pmi_proxy"))
            return value_of("--pgid") + "/" + value_of("--control-port");
        const auto status = store::process_status(pid);
        pid = status ? status->parent : 0;
    }
    return {};
}

struct Launcher {
    const char* rank;
    const char* size;
    /// The first must be set. Null for Hydra.
    const char* job;
};

// An MPI's own launcher comes first: inside an allocation, the batch system's variables describe
// the launcher's daemons and not the ranks.
constexpr std::array launchers{
    Launcher{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
             "PMIX_NAMESPACE,OMPI_MCA_orte_precondition_transports"},
    Launcher{"PMI_RANK", "PMI_SIZE", nullptr},
    Launcher{"PMI_ID", "PMI_SIZE", nullptr},
    Launcher{"PALS_RANKID", "PMI_SIZE", "PALS_APID"},
    Launcher{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID"},
    Launcher{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
             "SLURM_STEP_ID,SLURM_JOB_ID,SLURM_RESTART_COUNT,SLURM_CLUSTER_NAME"},
    Launcher{"PMIX_RANK", "PMIX_SIZE", "PMIX_NAMESPACE"},
};

std::string job_of(const Launcher& launcher) {
    if (launcher.job == nullptr)
        return hydra_job();
    params::Words values = params::split(launcher.job);
    std::transform(values.begin(), values.end(), values.begin(), variable);
    // Slurm numbers an allocation's own shell from the top of 32 bits. It starts no ranks.
    const bool is_shell = values.front().starts_with("42949672") &&
                          std::string_view(launcher.job).starts_with("SLURM");
    return values.front().empty() || is_shell ? "" : params::join(values, "/");
}

/// The part of a job's name that the jobs which it spawns have too.
std::string family_of(const Launcher& launcher, const std::string& job) {
    if (launcher.job != nullptr && !std::string_view(launcher.job).starts_with("PMIX_NAMESPACE,"))
        return job;
    // Open MPI 5's namespace is LAUNCHER@NUMBER. Open MPI 4's key and Hydra's port come last.
    const std::size_t at = job.find('@');
    return at != std::string::npos ? job.substr(0, at) : job.substr(job.find('/') + 1);
}

} // namespace

std::string variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
}

Launched Launched::detect() {
    const std::string launch = variable(launch_variable);
    for (const Launcher& launcher : launchers) {
        const int rank = number_in(launcher.rank, -1);
        const std::string job = rank >= 0 ? job_of(launcher) : "";
        if (job.empty())
            continue;
        const int size = number_in(launcher.size, 0);
        const bool spawned =
            number_in("PMI_SPAWNED", 0) != 0 || !variable("OMPI_PARENT_PORT").empty();
        return {{store::digest(job + "/" + std::to_string(size)),
                 store::digest(family_of(launcher, job)), launch, spawned},
                rank,
                size,
                true};
    }
    const std::string alone = store::digest(store::unique_name());
    return {{alone, alone, launch}};
}

} // namespace mpitap::runtime
