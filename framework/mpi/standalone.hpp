// An adapter's face to the subcommands that are themselves ranks of a job.
#pragma once

#include <mpitap/library.hpp>

#include <span>

namespace mpitap::mpi {

/// MPI is running for as long as this lives.
class Standalone {
public:
    virtual ~Standalone() = default;

    virtual std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock) = 0;
    /// Rank 0 gets every rank's bytes, which must be as many; the others get none.
    virtual std::vector<char> gather(std::span<const char> own) = 0;

    virtual ToolInterface& tool_interface() = 0;
    virtual const Communicator& world() const = 0;
    /// All that MPI_Get_library_version says.
    virtual std::string description() const = 0;
};

/// Open MPI has the variables of the parts that it will not use only until MPI_Init.
using BeforeInit = std::function<void(ToolInterface&)>;

/// `mpi` is an address in the MPI library. Unless `before_init` is empty, MPI_T is started for it.
using StartStandalone = Standalone*(const void* mpi, const BeforeInit& before_init);
inline constexpr const char* start_standalone_symbol = "mpitap_start_standalone";

} // namespace mpitap::mpi
