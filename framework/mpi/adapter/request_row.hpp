// run.requests. The command lists it too, so nothing here needs mpi.h.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap::runtime {
class CallSite;
} // namespace mpitap::runtime

namespace mpitap::mpi {

struct Comm;

enum class Operation : std::uint8_t {
    receive,
    exchange,
    matched_receive,
    partitioned_receive,
    read,
    duplicate, ///< MPI_Comm_idup; `comm` is the new communicator.
    send,      ///< From here on, nothing arrives on completion.
    synchronous_send,
    buffered_send,
    partitioned_send,
    collective,
    other,
};
constexpr std::string_view words_of(Operation /*tag*/) {
    return "receive,exchange,matched_receive,partitioned_receive,read,duplicate,send,synchronous_"
           "send,"
           "buffered_send,partitioned_send,collective,other";
}

/// What every request needs fills the first cache line.
struct Request {
    std::int64_t handle;
    runtime::CallSite* origin; ///< The call that started it.
    Request* next;
    std::int64_t communicator;
    Comm* comm; ///< Null if no module will need it.
    SiteId site;
    std::int32_t peer;
    std::int32_t tag; ///< For a collective operation, its number on the communicator.
    Operation operation;
    bool active;
    bool persistent;
    bool cancelling; ///< A send that MPI_Cancel was called on. One store sets these four.

    std::uint64_t serial; ///< Only under MPI_THREAD_MULTIPLE.
    std::int64_t number;  ///< As in Begin, if its origin wants that; zero if it has none.
    // What a persistent request moves each time.
    std::int64_t bytes_sent;
    std::int64_t bytes_received;
    std::int64_t meeting; ///< For a persistent collective operation, its latest Meet::number.
};

inline constexpr Column request_site =
    MPITAP_COLUMN(Request, site, max, "", "Where it was started");
inline constexpr std::array request_columns{
    MPITAP_COLUMN(Request, handle, max, "", "The request's handle, as a number"),
    function_at(request_site),
    request_site,
    MPITAP_COLUMN(Request, operation, max, "", "What it does"),
    MPITAP_COLUMN(Request, communicator, max, "", "A handle of run.communicators"),
    MPITAP_COLUMN(Request, peer, max, "", "The other rank, in the communicator"),
    MPITAP_COLUMN(Request, tag, max, "",
                  "The tag, where negative is any, or a collective's number"),
    MPITAP_COLUMN(Request, active, max, "", "Always true"),
};
inline constexpr Table requests_table{
    .name = "run.requests",
    .help = "Requests that were started and not yet completed by the program",
    .columns = request_columns,
    .vacant_if_zero = "active"};

} // namespace mpitap::mpi
