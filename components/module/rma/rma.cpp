// One-sided communication: accesses, epochs and windows.
#include "observers.hpp"

#include <mpitap/totals.hpp>

#include <deque>
#include <map>
#include <mutex>

namespace mpitap::rma {
namespace {

using Step = Synchronize::Step;

constexpr std::array access_columns{
    MPITAP_COLUMN(Accesses, window, key, "", "Its name, or where it was made"),
    MPITAP_COLUMN(Accesses, target, key, "", "The rank whose memory was accessed"),
    MPITAP_COLUMN(Accesses, function, key, "", "The MPI function"),
    MPITAP_COLUMN(Accesses, calls, sum, "", "How many"),
    MPITAP_COLUMN(Accesses, bytes, sum, "bytes", "Sent and received together"),
    MPITAP_COLUMN(Accesses, sizes, sum, "bytes", "The sizes of the accesses to each target"),
};
constexpr Table targets_table{.name = "rma.targets",
                              .help = "Puts, gets, accumulates and atomics",
                              .columns = access_columns};

enum class EpochKind : std::uint8_t {
    fence,
    post,
    start,
    lock,
    lock_all,
    flush,
    flush_local,
    other
};
constexpr std::string_view words_of(EpochKind /*tag*/) {
    return "fence,post,start,lock,lock_all,flush,flush_local,other";
}

struct Epochs {
    void add_operations(std::int64_t count) {
        operations += count;
        most_operations = std::max(most_operations, count);
    }

    Label window{};
    std::int32_t target = unknown32;
    EpochKind kind{};
    std::int64_t epochs = 0;
    std::int64_t operations = 0;
    std::int64_t most_operations = 0;
    Duration seconds{};
};

constexpr std::array epoch_columns{
    MPITAP_COLUMN(Epochs, window, key, "", "Its name, or where it was made"),
    MPITAP_COLUMN(Epochs, kind, key, "",
                  "fence, post, start, lock, lock_all, flush, flush_local, other"),
    MPITAP_COLUMN(Epochs, target, key, "", "For a lock or a flush of one rank"),
    MPITAP_COLUMN(Epochs, epochs, sum, "", "How many epochs, or flushes"),
    MPITAP_COLUMN(Epochs, operations, sum, "", "The accesses that they completed"),
    MPITAP_COLUMN(Epochs, most_operations, max, "", "The most in any one"),
    MPITAP_COLUMN(Epochs, seconds, sum, "seconds", "Time in the calls that open and close them"),
};
constexpr Table epochs_table{
    .name = "rma.epochs", .help = "Synchronisation on each window", .columns = epoch_columns};

struct Exposure {
    Label window{};
    SiteId site{};
    std::int64_t bytes = 0;
    std::int64_t created = 0;
};

constexpr std::array window_columns{
    MPITAP_COLUMN(Exposure, window, key, "", "Its name, or where it was made"),
    MPITAP_COLUMN(Exposure, site, max, "", "Where it was created"),
    MPITAP_COLUMN(Exposure, bytes, max, "bytes", "The most memory that this rank exposed in it"),
    MPITAP_COLUMN(Exposure, created, sum, "", "How many windows share this name"),
};
constexpr Table windows_table{
    .name = "rma.windows", .help = "The windows and their sizes", .columns = window_columns};

constexpr std::array tables{&targets_table, &epochs_table, &windows_table};

enum Completion : std::size_t { locally, remotely, whole_epoch };

/// The threads' own rows are the only counters, so an access updates nothing shared. A
/// synchronisation adds them up and compares with its marks.
struct Target {
    std::int64_t issued() const {
        std::int64_t total = 0;
        for (Accesses* row : rows)
            total += std::atomic_ref(row->calls).load(std::memory_order_relaxed);
        return total;
    }

    /// The accesses that this completes and that nothing as strong had completed before.
    std::int64_t complete(Completion strength) {
        const std::int64_t now = issued(), since = marks[strength];
        std::fill_n(marks.begin(), strength + 1, now);
        return now - since;
    }

    std::vector<Accesses*> rows;
    std::array<std::int64_t, 3> marks{};
};

struct Window {
    std::int64_t complete(Completion strength) {
        std::int64_t total = 0;
        for (auto& [rank, each] : targets)
            total += each.complete(strength);
        return total;
    }

    std::map<std::int32_t, Target> targets;
    std::map<std::pair<EpochKind, std::int32_t>, Epochs*> epochs;
    Exposure* exposure = nullptr;
};

/// One of the windows that may share a label.
struct Instance {
    std::int64_t exposed = 0;
    bool after_fence = false;
};

EpochKind kind_of(Step step) {
    using enum EpochKind;
    // In the order of Step.
    constexpr std::array kinds{fence, post,     post,     start, start,       lock,
                               lock,  lock_all, lock_all, flush, flush_local, other};
    return kinds.at(static_cast<std::size_t>(step));
}

} // namespace

/// What one site's calls on a window and a target lead to, kept so that they search for nothing.
struct Synchronized {
    std::int64_t complete(Completion strength) const {
        return target != nullptr ? target->complete(strength) : window->complete(strength);
    }

    const Communicator* handle = nullptr;
    Step step{};
    Window* window = nullptr;
    Target* target = nullptr; ///< Null for all of them.
    Instance* instance = nullptr;
    Epochs* row = nullptr;
};

class Rma final : public Module {
public:
    explicit Rma(const Context& context) : host_(*context.host) {
        using enum VariableClass;
        host_.publish(accesses_.variable(
            {"mpitap_rma_accesses", counter, "Puts, gets, accumulates and atomics issued", "calls"},
            &Accesses::calls));
        host_.publish(accesses_.variable(
            {"mpitap_rma_bytes", aggregate, "Sent and received by one-sided accesses", "bytes"},
            &Accesses::bytes));
        host_.publish(epochs_.variable(
            {"mpitap_rma_epochs", counter, "Epochs and flushes on all windows", "epochs"},
            &Epochs::epochs));
        host_.publish(
            {{"mpitap_rma_synchronization_time", timer,
              "Time in fences, locks, flushes and the like", "seconds", VariableType::real},
             [this] {
                 return host_.seconds(
                     {epochs_.sum([](Epochs& row) -> std::int64_t& { return row.seconds.ticks; })});
             }});
    }

    Kinds kinds() const override { return {Kind::rma, Kind::management}; }
    bool needs_clock() const override { return true; }

    void watch(Site& site) override {
        if (site.kind == Kind::rma || site.function.starts_with("MPI_Win_"))
            site.observe(observers_.emplace_back(*this, site.id, host_.text(site.function)));
    }

    Accesses& add_target(Label window, std::int32_t target, Text function) {
        Accesses& row =
            accesses_.add(host_.add_row(targets_table, Accesses{window, target, function}));
        const std::scoped_lock lock(mutex_);
        windows_[window].targets[target].rows.push_back(&row);
        return row;
    }

    Synchronized& add_synchronized() {
        const std::scoped_lock lock(mutex_);
        return synchronized_.emplace_back();
    }

    void synchronize(const Synchronize& event, Synchronized& found) {
        const std::scoped_lock lock(mutex_);
        if (found.handle != event.window || found.step != event.step) [[unlikely]]
            found = find(event);
        Epochs& row = *found.row;
        add_to(row.seconds.ticks, event.ticks);

        switch (event.step) {
        case Step::fence:
            // Whether a fence opened an epoch shows only when the next one closes it.
            if (std::exchange(found.instance->after_fence, event.opens_epoch))
                add_to(row.epochs, 1);
            [[fallthrough]];
        case Step::complete:
        case Step::unlock:
        case Step::unlock_all:
            return row.add_operations(found.complete(whole_epoch));
        case Step::flush:
        case Step::flush_local:
            add_to(row.epochs, 1);
            return row.add_operations(
                found.complete(event.step == Step::flush ? remotely : locally));
        case Step::post:
        case Step::start:
        case Step::lock:
        case Step::lock_all:
            add_to(row.epochs, 1);
            found.instance->after_fence = false;
            return;
        case Step::wait:
        case Step::other:
            return;
        }
    }

    void expose(const Expose& event, SiteId site) {
        const std::scoped_lock lock(mutex_);
        Window& window = windows_[event.window->label];
        if (window.exposure == nullptr)
            window.exposure = &host_.add_row(
                windows_table, Exposure{event.window->label, event.created ? site : SiteId{}});
        if (event.created) {
            ++window.exposure->created;
            instances_[event.window] = {};
        }
        window.exposure->bytes =
            std::max(window.exposure->bytes, instances_[event.window].exposed += event.bytes);
    }

private:
    [[gnu::noinline]] Synchronized find(const Synchronize& event) {
        Window& window = windows_[event.window->label];
        const bool to_one = event.target != any_peer;
        Epochs*& row = window.epochs[{kind_of(event.step), event.target}];
        if (row == nullptr)
            row = &epochs_.add(host_.add_row(epochs_table, Epochs{event.window->label,
                                                                  to_one ? event.target : unknown32,
                                                                  kind_of(event.step)}));
        return {event.window,
                event.step,
                &window,
                to_one ? &window.targets[event.target] : nullptr,
                &instances_[event.window],
                row};
    }

    Host& host_;
    std::deque<Observer> observers_;
    Totals<Accesses> accesses_;
    Totals<Epochs> epochs_;
    std::mutex mutex_; ///< Guards the windows: any thread may close an epoch.
    std::map<Label, Window> windows_;
    std::deque<Synchronized> synchronized_;
    std::map<const Communicator*, Instance> instances_; ///< Bounded, as the addresses are reused.
};

void Observer::on(const Synchronize& event) {
    const std::uint64_t key = key_of(event.window->label, event.target);
    Synchronized* found = synchronized_.find_again(key);
    module_.synchronize(
        event, found != nullptr ? *found : synchronized_.add(key, module_.add_synchronized()));
}

void Observer::on(const Expose& event) {
    module_.expose(event, site_);
}

[[gnu::noinline]] void Observer::meet(Label window, std::int32_t target, std::int64_t bytes) {
    count(rows_.add(key_of(window, target), module_.add_target(window, target, function_)), bytes);
}

} // namespace mpitap::rma

MPITAP_COMPONENT(module, rma){.version = MPITAP_VERSION,
                              .description = "One-sided accesses, epochs and windows",
                              .tables = mpitap::rma::tables,
                              .create = mpitap::create<mpitap::rma::Rma>};
