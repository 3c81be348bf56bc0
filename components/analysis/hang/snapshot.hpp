// What every thread of a job is waiting for, in world ranks.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>

namespace mpitap::hang {

using Ranks = std::set<std::int64_t>;

/// A blocking call's own operation, or one request.
struct Operation {
    enum class Kind { send, receive, collective, opaque };

    Kind kind = Kind::opaque;
    /// Those that can let it finish. Shared, as all ranks in a collective wait for the same.
    std::shared_ptr<const Ranks> peers = std::make_shared<Ranks>();
    bool needs_all = false; ///< Rather than any one of them.
    bool from_anyone = false;
    Value identity{};
    Value communicator{};
    std::optional<std::int64_t> tag{}; ///< Nothing for any.
    std::string_view function{};       ///< For a request, the call that started it.
    std::string_view site{};
    std::string mismatch{}; ///< For a collective: who called something else in its place.

    /// Its counterpart has been started, so it is in transit or already complete.
    bool matched = false;
    /// Its counterpart is being waited for too, rather than left over from earlier.
    bool met = false;
    /// It is matched, and its peer is not in MPI to move it on.
    bool peer_is_away = false;
    /// It cannot be complete already. MPI_Waitall does not say which of its requests are.
    bool surely_pending = false;
};

struct Thread {
    enum class Mode { outside, polling, opaque, all, any };

    std::int64_t number = 0;
    Mode mode = Mode::outside;
    Value function{};
    Value site{};
    double entered_at = 0;
    std::vector<Operation> operations{};

    bool blocked() const { return mode == Mode::all || mode == Mode::any; }
};

struct Rank {
    std::string_view state{};
    double last_seen_at = 0;
    bool stopped = false;
    /// It has threads that are not in MPI and would be allowed to call it.
    bool has_free_threads = false;
    /// It may have sent data that the library is still moving without a call of the program's.
    bool sends_unattended = false;
    std::vector<Thread> threads{};
    std::vector<Operation> requests{};

    bool finished() const { return state == "finished"; }
};

using Snapshot = std::map<std::int64_t, Rank>;

Snapshot take_snapshot(Run& run);

} // namespace mpitap::hang
