// The adapter's own use of the library's MPI_T. Each ABI's tool.cpp has what keeps that safe.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi::tool {

/// Keeps our use of MPI_T and the program's apart.
inline std::recursive_mutex mutex;

/// While it lives and is true, this thread may call PMPI_T functions, whether or not the program
/// has started MPI_T. Only while MPI is running.
class Access {
public:
    Access();
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

    explicit operator bool() const { return granted_; }

private:
    std::scoped_lock<std::recursive_mutex> lock_{mutex};
    bool granted_;
};

/// The program is about to start MPI_T.
void before_program_starts();

/// Whether the library has started MPI_T for itself, and so answers a program that has not.
bool is_started_by_library();

MPI_T_pvar_handle all_handles();

/// Whether the library may be asked for `variable` on the object with this handle.
bool can_bind(const PerformanceVariable& variable, std::int64_t handle);
/// A test of whether the object, which exists now, has been freed where we did not see it.
std::function<bool()> existence_of(VariableBinding binding, std::int64_t handle);
/// MPI_T_pvar_start, without effect on the program's handles.
int start_unnoticed(MPI_T_pvar_session session, MPI_T_pvar_handle handle);

/// The bytes that reading a control variable may write beyond what its count says. Nothing if it
/// must not be read.
std::optional<std::size_t> room_for_control(int index, bool is_text);
/// The value of a text variable, where MPI_T does not tell the truth about it.
std::optional<std::string> text_in_effect(const std::string& name);

} // namespace mpitap::mpi::tool
