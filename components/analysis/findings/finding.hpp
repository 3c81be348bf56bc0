// A finding, and the searches for them. docs/findings.md has the methods.
#pragma once

#include "account.hpp"

namespace mpitap::findings {

enum class Problem : std::uint8_t {
    load_imbalance,
    late_rank,
    tiny_messages,
    busy_polling,
    unexpected_queue,
    flush_per_put,
    local_tcp,
    shared_cores,
    leaked_requests,
};
constexpr std::string_view words_of(Problem /*tag*/) {
    return "load_imbalance,late_rank,tiny_messages,busy_polling,unexpected_queue,flush_per_put,"
           "local_tcp,shared_cores,leaked_requests";
}

struct Finding {
    Problem problem;
    Place place;
    std::optional<double> seconds; ///< Summed over the ranks.
    Ranks on;
    std::string evidence;
    std::string next_step;
};
using Findings = std::vector<Finding>;

/// Nothing if the claim drew on no rank's calls, as none was timed.
inline std::optional<double> stake_of(const Claim& claim) {
    return claim.seconds() > 0 ? std::optional(claim.seconds()) : std::nullopt;
}

/// The ranks that have less than a core each.
struct Crowding {
    explicit Crowding(Run& run);
    double core_for(std::int64_t rank) const;

    std::map<std::int64_t, Record> ranks; ///< Their rows of transport.crowding.
    Claim claim;
};

// Each draws on the account, so they are called in this order: from the surest cause of a call's
// time to the least sure.
void find_busy_polling(Account& account, Findings& found);
void find_flush_per_put(Account& account, Findings& found);
/// Leaves to `crowding` the waiting that is due to it.
void find_uneven_work(Account& account, Crowding& crowding, Findings& found);
void find_shared_cores(Account& account, Crowding& crowding, Findings& found);
void find_local_tcp(Account& account, Findings& found);
/// Either fills the other's queue or calls, so they are told apart in one place.
void find_deep_queues_and_floods(Account& account, Findings& found);
void find_ranks_late_in_turn(Account& account, const Crowding& crowding, Findings& found);
void find_leaked_requests(Account& account, Findings& found);

} // namespace mpitap::findings
