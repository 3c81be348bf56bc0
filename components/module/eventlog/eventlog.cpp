// Every call and what it did, in a log for each thread.
#include "observers.hpp"

#include <mpitap/pattern.hpp>

#include <map>
#include <pthread.h>

namespace mpitap::eventlog {
namespace {

using log::OvertakingRow;
using log::SiteRow;
using Type = Parameter::Type;

constexpr Column site_column = MPITAP_COLUMN(SiteRow, site, max, "", "Where it is called");
constexpr std::array site_columns{
    MPITAP_COLUMN(SiteRow, thread, key, "", "The thread's number within the rank"),
    MPITAP_COLUMN(SiteRow, number, key, "", "How that thread's log refers to the site"),
    function_at(site_column),
    site_column,
    MPITAP_COLUMN(SiteRow, kind, max, "", "The kind of call"),
    MPITAP_COLUMN(SiteRow, polls, max, "", "Whether calls that find nothing are merged"),
};
constexpr Table sites_table{
    .name = "eventlog.sites", .help = "The call sites in the logs", .columns = site_columns};

constexpr std::array overtaking_columns{
    MPITAP_COLUMN(OvertakingRow, identity, key, "", "As in run.communicators"),
    MPITAP_COLUMN(OvertakingRow, from, min, "seconds", "When that was allowed"),
};
constexpr Table overtaking_table{.name = "eventlog.overtaking",
                                 .help = "Communicators on which messages may overtake each other",
                                 .columns = overtaking_columns};

constexpr std::array tables{&threads_table, &sites_table, &blocks_table, &overtaking_table};

constexpr std::array parameters{
    Parameter{.name = "size",
              .type = Type::size,
              .default_value = "512K",
              .minimum = "8K",
              .maximum = "1G",
              .level = 2,
              .help = "The memory for each thread's log; a call takes about 8 bytes. Raise it for "
                      "rarer flushes, or to keep more under drop and overwrite."},
    Parameter{.name = "full",
              .type = Type::enumeration,
              .default_value = "flush",
              .choices = "flush,drop,overwrite",
              .level = 2,
              .help = "When a log is full: flush it to the run directory, drop later events, or "
                      "overwrite the oldest. Choose drop if the program must never be delayed, "
                      "and overwrite to see what led up to a hang."},
    Parameter{.name = "limit",
              .type = Type::size,
              .default_value = "0",
              .minimum = "0",
              .level = 3,
              .help = "The most that a rank may flush; later events are counted as lost. With 0, "
                      "the logs stop only when half of the disk's free space is gone. Set it under "
                      "a quota."},
    Parameter{.name = "functions",
              .type = Type::list,
              .default_value = "all",
              .level = 3,
              .help = "The functions to log, by name, pattern (MPI_Win_*) or kind (collective); "
                      "with ^ first, those to leave out. Narrow it for a smaller log."},
    Parameter{.name = "ranks",
              .type = Type::ranks,
              .default_value = "all",
              .level = 3,
              .help = "The ranks that keep a log. Narrow it for a large job."},
};

Policy policy_from(const Parameters& settings) {
    using enum Policy::Full;
    const std::string& full = settings.string("full");
    return {full == "flush" ? flush : full == "drop" ? drop : overwrite, settings.integer("size")};
}

bool polls(std::string_view function) {
    return function.starts_with("MPI_Test")
               ? function != "MPI_Test_cancelled"
               : function == "MPI_Iprobe" || function == "MPI_Improbe" ||
                     function == "MPI_Win_test" || function == "MPI_Parrived" ||
                     function == "MPI_Request_get_status";
}

bool receives_at_once(std::string_view function) {
    return function == "MPI_Recv" || function == "MPI_Recv_c" ||
           function.starts_with("MPI_Sendrecv");
}

bool matching_needs(const Site& site) {
    return site.kind == Kind::probe
               ? site.function.ends_with("mprobe") || site.function == "MPI_Mprobe"
               : site.kind >= Kind::send && site.kind <= Kind::completion;
}

constinit std::mutex threads_mutex;
/// The calling thread's, so that a note takes no lock.
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadLog* own_log = nullptr;

class EventLog final : public Module {
public:
    explicit EventLog(const Context& context)
        : host_(*context.host), policy_(policy_from(context.parameters)),
          functions_(context.parameters.list("functions")),
          ranks_(context.parameters.ranks("ranks")), logged_(ranks_.has(host_.rank())),
          disk_(host_, context.parameters.integer("limit")) {
        const auto unlock = [] { threads_mutex.unlock(); };
        pthread_atfork([] { threads_mutex.lock(); }, unlock, unlock);
        if (logged_)
            host_.provide_logs([this] {
                return own_log != nullptr ? own_log : own_log = &state_of(host_.thread()).log;
            });
    }

    Kinds kinds() const override { return logged_ ? Kinds::all() : Kinds(); }
    bool needs_clock() const override { return true; }

    void after_start(const Job& job) override {
        if (logged_)
            disk_.measure();
        else if (std::ranges::all_of(ranks_.ranges,
                                     [&](const auto& range) { return range.first >= job.size; }))
            host_.warn("the event log is empty: module_eventlog_ranks names no rank of this job");
    }

    void before_end() override {
        if (logged_ && calls_.empty() && polls_.empty())
            host_.warn(
                "the event log has no calls on some ranks: module_eventlog_functions matched none");
    }

    void set_paused(bool paused) override {
        if (logged_ && paused)
            state_of(host_.thread()).log.add_pause();
    }

    void end_thread() override { own_log = nullptr; }

    void watch(Site& site) override {
        ThreadState& thread = state_of(site.thread);
        if (site.kind == Kind::management)
            site.observe(*this);
        if (!chosen(functions_, {std::string(site.function), std::string(site.function.substr(4)),
                                 std::string(word_of(site.kind))})) {
            if (matching_needs(site))
                thread.log.mark_filtered();
            return;
        }
        const std::uint32_t number = thread.log.new_site_number();
        const bool is_poll = polls(site.function);
        host_.add_row(sites_table,
                      SiteRow{static_cast<std::int32_t>(site.thread),
                              static_cast<std::int32_t>(number), site.id, site.kind, is_poll});
        if (is_poll)
            site.observe(polls_.emplace_back(Polls{thread.log, number}));
        else
            site.observe(calls_.emplace_back(Calls{thread.log, number}));
        site.observe(thread.details);
        if (receives_at_once(site.function))
            site.observe(thread.receives);
    }

    /// A row, which unlike an event cannot be lost.
    void on(const Overtaking& event) {
        host_.add_row(overtaking_table, OvertakingRow{event.communicator->identity, {host_.now()}});
    }

private:
    struct ThreadState {
        ThreadState(EventLog& module, std::size_t thread)
            : log(module.host_, module.disk_, module.policy_, static_cast<std::int32_t>(thread)) {}

        ThreadLog log;
        Details details{log};
        Receives receives{log};
    };

    ThreadState& state_of(std::size_t thread) {
        const std::scoped_lock lock(threads_mutex);
        return threads_.try_emplace(thread, *this, thread).first->second;
    }

    Host& host_;
    Policy policy_;
    const Parameters::List& functions_;
    const RankSet& ranks_;
    bool logged_;
    Disk disk_;
    std::deque<Calls> calls_;
    std::deque<Polls> polls_;
    std::map<std::size_t, ThreadState> threads_;
};

} // namespace
} // namespace mpitap::eventlog

MPITAP_COMPONENT(module,
                 eventlog){.version = MPITAP_VERSION,
                           .description = "Every call on a timeline, for matching and waits",
                           .priority = 40,
                           .parameters = mpitap::eventlog::parameters,
                           .tables = mpitap::eventlog::tables,
                           .create = mpitap::create<mpitap::eventlog::EventLog>};
