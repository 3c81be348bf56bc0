#include "framework/mpi/adapter/hints.hpp"

#include <cstring>

namespace mpitap::mpi {
namespace {

/// Until then there is nothing to inherit, and asking takes longer than making a communicator.
std::atomic<bool> ever_allowed = false;

} // namespace

void tell_overtaking(runtime::CallSite& site, const Comm& comm, MPI_Info info) {
    std::array<char, 16> value{};
    int found = 0;
    if (!site.wants<Overtaking>() || info == MPI_INFO_NULL)
        return;
    MPITAP_PMPI(Info_get)
    (info, "mpi_assert_allow_overtaking", value.size() - 1, value.data(), &found);
    // Open MPI takes more spellings than the standard's.
    if (found != 0 && value[0] != '\0' && std::strchr("tTyY1", value[0]) != nullptr) {
        ever_allowed = true;
        site.emit(Overtaking{&comm});
    }
}

void tell_hints(runtime::CallSite& site, MPI_Comm handle, Hints source) {
    MPI_Info info{};
    if (!site.wants<Overtaking>() || handle == MPI_COMM_NULL ||
        (source == Hints::inherited && !ever_allowed) ||
        MPITAP_PMPI(Comm_get_info)(handle, &info) != MPI_SUCCESS)
        return;
    tell_overtaking(site, communicators::of(handle), info);
    MPITAP_PMPI(Info_free)(&info);
}

} // namespace mpitap::mpi
