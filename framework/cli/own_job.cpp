#include "framework/cli/own_job.hpp"

#include "framework/mca/installation.hpp"
#include "framework/mpi/families.hpp"
#include "framework/store/process.hpp"
#include "params/words.hpp"

#include <dlfcn.h>
#include <unistd.h>

namespace mpitap::cli {
namespace {

namespace fs = std::filesystem;

/// Where the launcher that started this rank is installed; empty if that is not known.
fs::path launcher_prefix() {
    for (std::int64_t pid = getppid(); pid > 1;) {
        std::error_code ignored;
        const fs::path program = fs::read_symlink("/proc/" + std::to_string(pid) + "/exe", ignored);
        for (const char* name : {"hydra_pmi_proxy", "prte", "prterun", "prted", "orterun", "orted"})
            if (program.filename() == name)
                return program.parent_path().parent_path();
        const auto status = store::process_status(pid);
        pid = status ? status->parent : 0;
    }
    return {};
}

/// The launcher's own library comes first: the loader may know only another of the same name.
params::Words usual_libraries() {
    params::Words names{"libmpi.so.40"};
    if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr)
        names.insert(names.begin(), {"libmpi.so.12", "libmpich.so.12"});
    if (const fs::path prefix = launcher_prefix(); !prefix.empty())
        for (const char* directory : {"lib", "lib64"})
            if (std::error_code ignored; fs::exists(prefix / directory / names.front(), ignored))
                return {prefix / directory / names.front()};
    return names;
}

void* open_library(const std::string& requested) {
    for (const std::string& name : requested.empty() ? usual_libraries() : params::Words{requested})
        if (void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL)) // For its own plugins.
            return library;
    throw std::runtime_error(std::string("cannot load the MPI library: ") + dlerror() +
                             "; name it with --library");
}

void* open_own(const std::string& file) {
    const auto path = mca::Installation::of_command().plugin_directory() / file;
    if (void* library = dlopen(path.c_str(), RTLD_LAZY))
        return library;
    throw std::runtime_error(std::string("mpitap was not built for this MPI: ") + dlerror());
}

} // namespace

std::unique_ptr<mpi::Standalone> start_mpi(const std::string& library,
                                           const mpi::BeforeInit& before_init) {
    void* mpi = open_library(library);
    const char* family = mpi::family_of([&](const char* name) { return dlsym(mpi, name); });
    if (family == nullptr)
        throw std::runtime_error((library.empty() ? "the MPI library" : library) + " " +
                                 mpi::unknown_family);
    open_own("libmpitap-runtime.so");
    void* adapter = open_own(std::string("adapter_") + family + ".so");
    const auto start =
        reinterpret_cast<mpi::StartStandalone*>(dlsym(adapter, mpi::start_standalone_symbol));
    return std::unique_ptr<mpi::Standalone>(start(dlsym(mpi, "PMPI_Init"), before_init));
}

} // namespace mpitap::cli
