// run.communicators. The command lists it too, so nothing here needs mpi.h.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap::mpi {

/// A row of run.communicators. It is reused some time after its communicator is freed.
struct CommunicatorRow {
    std::int64_t collectives = 0;
    SiteId site{};
    std::int64_t identity = 0;
    Label communicator{};
    Text members{};
    Text remote_members{};
    bool freed = false;
    std::int32_t any_source = 0;
    std::int64_t handle = 0;
};

inline constexpr Column last_collective =
    MPITAP_COLUMN(CommunicatorRow, site, max, "",
                  "Where the latest collective operation that returned was called");
inline constexpr std::array communicator_columns{
    MPITAP_COLUMN(CommunicatorRow, handle, max, "", "How run.threads and run.requests refer to it"),
    MPITAP_COLUMN(CommunicatorRow, any_source, max, "",
                  "MPI_ANY_SOURCE; other negative ranks are no process"),
    MPITAP_COLUMN(CommunicatorRow, identity, max, "", "The same on every member"),
    MPITAP_COLUMN(CommunicatorRow, communicator, max, "", "Its name, or where it was made"),
    MPITAP_COLUMN(CommunicatorRow, members, max, "", "World ranks, in runs of first:count:stride"),
    MPITAP_COLUMN(CommunicatorRow, remote_members, max, "",
                  "The same for an intercommunicator's other side"),
    MPITAP_COLUMN(CommunicatorRow, collectives, max, "",
                  "How many collective operations have returned"),
    function_at(last_collective),
    last_collective,
    MPITAP_COLUMN(CommunicatorRow, freed, max, "", "Whether the program has freed it"),
};
inline constexpr Table communicators_table{
    .name = "run.communicators",
    .help = "The communicators and windows that exist, and some freed lately",
    .columns = communicator_columns};

} // namespace mpitap::mpi
