// MPICH's MPI_T. The last MPI_T_finalize frees its tables for good, so it is started once for us
// and never finalized.
#include "framework/mpi/adapter/lifecycle.hpp"
#include "framework/mpi/adapter/tool/access.hpp"
#include "framework/mpi/adapter/tool/stand_ins.hpp"

namespace mpitap::mpi::tool {
namespace {

bool hold() {
    static const bool held = [] {
        int level = 0, index = 0;
        // A lookup by name is the one call that survives if PMPI_T_finalize has come first.
        return MPITAP_PMPI(T_init_thread)(MPI_THREAD_MULTIPLE, &level) == MPI_SUCCESS &&
               (!is_bypassed() || MPITAP_PMPI(T_cvar_get_index)("MPIR_CVAR_PRINT_ERROR_STACK",
                                                                &index) == MPI_SUCCESS);
    }();
    return held;
}

} // namespace

Access::Access() : granted_(hold()) {}

Access::~Access() = default;

void before_program_starts() {
    hold();
}

/// MPICH 5 keeps MPI_T open for itself while MPI runs; 4.3 does not.
bool is_started_by_library() {
    int version = 0, subversion = 0;
    MPITAP_PMPI(Get_version)(&version, &subversion);
    return abi::is_mpich() && version >= 5 && lifecycle::is_running();
}

bool can_bind(const PerformanceVariable& /*variable*/, std::int64_t /*handle*/) {
    return true;
}

std::function<bool()> existence_of(VariableBinding /*binding*/, std::int64_t /*handle*/) {
    return [] { return true; };
}

int start_unnoticed(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    return MPITAP_PMPI(T_pvar_start)(session, handle);
}

std::optional<std::size_t> room_for_control(int /*index*/, bool /*is_text*/) {
    return 0;
}

/// MPI_T has a copy of the default, whatever the environment says under any of these prefixes.
std::optional<std::string> text_in_effect(const std::string& name) {
    constexpr std::string_view usual = "MPIR_CVAR_";
    if (name.starts_with(usual))
        for (const std::string prefix : {"MPIR_CVAR_", "MPICH_", "MPIR_PARAM_"})
            if (const char* value = std::getenv((prefix + name.substr(usual.size())).c_str()))
                return value;
    return std::nullopt;
}

} // namespace mpitap::mpi::tool
