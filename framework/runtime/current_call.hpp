// run.threads: what each thread is doing now, kept in the run so that a hang can be explained.
#pragma once

#include <mpitap/table.hpp>

namespace mpitap::runtime {

/// What has to happen for the call to return.
enum class Waiting : std::uint8_t {
    outside, ///< The thread is not in MPI; the row describes its last call.
    entering,
    nothing,
    poll, ///< Nothing, but the program is asking whether something has happened.
    send,
    receive,
    exchange,
    collective,
    all_requests,
    any_request,
    finalize,
    other,
};
constexpr std::string_view words_of(Waiting /*tag*/) {
    return "outside,entering,nothing,poll,send,receive,exchange,collective,all_requests,any_"
           "request,"
           "finalize,other";
}

/// A call sets only the cells that its `waiting` gives a meaning to.
struct CurrentCall {
    Instant entered_at{};
    Duration seconds{};
    SiteId site{};
    Waiting waiting = Waiting::outside;
    bool alive = true;
    std::int64_t communicator = unknown;
    std::int32_t destination = unknown32;
    std::int32_t send_tag = unknown32;
    std::int32_t source = unknown32;
    std::int32_t receive_tag = unknown32;
    Numbers requests{};
    std::int32_t thread = 0; ///< Last, as the rest fills a cache line.
};

inline constexpr Column current_site =
    MPITAP_COLUMN(CurrentCall, site, max, "", "Where its current or last call was made");

inline constexpr std::array current_call_columns{
    MPITAP_COLUMN(CurrentCall, thread, key, "", "The thread's number within the rank"),
    MPITAP_COLUMN(CurrentCall, alive, max, "", "False once the thread has ended"),
    function_at(current_site),
    current_site,
    MPITAP_COLUMN(CurrentCall, waiting, max, "", "What the call waits for, or outside"),
    MPITAP_COLUMN(CurrentCall, entered_at, max, "seconds", "When the call was entered"),
    MPITAP_COLUMN(CurrentCall, communicator, max, "",
                  "For send, receive, exchange, collective: a handle of run.communicators"),
    MPITAP_COLUMN(CurrentCall, destination, max, "", "For send, exchange: the rank in it"),
    MPITAP_COLUMN(CurrentCall, send_tag, max, "", "For send, exchange: the tag"),
    MPITAP_COLUMN(CurrentCall, source, max, "", "For receive, exchange: the rank in it"),
    MPITAP_COLUMN(CurrentCall, receive_tag, max, "",
                  "For receive, exchange: the tag; negative is any"),
    MPITAP_COLUMN(CurrentCall, requests, max, "",
                  "For all_requests, any_request: handles of run.requests"),
    MPITAP_COLUMN(CurrentCall, seconds, sum, "seconds", "In the observed calls that have returned"),
};

inline constexpr Table threads_table{.name = "run.threads",
                                     .help = "The current call of each thread that has used MPI",
                                     .columns = current_call_columns,
                                     .vacant_if_zero = "site"};
inline constexpr Table outer_calls_table{
    .name = "run.outer_calls",
    .help = "Calls from whose callbacks the current ones were made",
    .columns = current_call_columns};

} // namespace mpitap::runtime
