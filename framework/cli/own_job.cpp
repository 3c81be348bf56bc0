#include "framework/cli/own_job.hpp"

#include "framework/mca/installation.hpp"
#include "framework/mpi/interface.hpp"
#include "params/words.hpp"

#include <dlfcn.h>

namespace mpitap::cli {
namespace {

void* open_library(const std::string& requested) {
    const params::Words candidates =
        !requested.empty() ? params::Words{requested}
        : std::getenv("OMPI_COMM_WORLD_RANK") != nullptr
            ? params::Words{"libmpi.so.40"}
            : params::Words{"libmpi.so.12", "libmpich.so.12", "libmpi.so.40"};
    for (const std::string& name : candidates)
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
    for (const mpi::Family& family : mpi::families) {
        if (dlsym(mpi, family.symbol) == nullptr)
            continue;
        open_own("libmpitap-runtime.so");
        void* adapter = open_own(std::string("adapter_") + family.name + ".so");
        const auto start =
            reinterpret_cast<mpi::StartStandalone*>(dlsym(adapter, mpi::start_standalone_symbol));
        return std::unique_ptr<mpi::Standalone>(start(dlsym(mpi, "PMPI_Init"), before_init));
    }
    throw std::runtime_error(library + " has neither MPICH's ABI nor Open MPI's");
}

} // namespace mpitap::cli
