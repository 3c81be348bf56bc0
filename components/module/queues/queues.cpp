// How deep the queues of posted receives and of unexpected messages get.
#include "ledger.hpp"

#include <mpitap/budget.hpp>

#include <deque>
#include <map>

namespace mpitap::queues {
namespace {

enum class Queue : std::uint8_t { posted, unexpected };
constexpr std::string_view words_of(Queue /*tag*/) {
    return "posted,unexpected";
}

struct Depth {
    void see(std::int64_t depth, SiteId site, std::int64_t at) {
        if (depth <= peak)
            return;
        peak = depth;
        peak_site = depth > 0 ? site : SiteId{};
        peak_at.ticks = depth > 0 ? at : unknown;
    }

    void sample(std::int64_t depth) {
        mean.add(depth);
        ++samples;
    }

    Queue queue{};
    Basis basis = Basis::unavailable;
    SiteId peak_site{};
    std::int64_t peak = unknown;
    Instant peak_at{};
    Mean mean{};
    std::int64_t samples = 0;
};

constexpr std::array depth_columns{
    MPITAP_COLUMN(Depth, queue, key, "", "posted or unexpected"),
    MPITAP_COLUMN(Depth, peak, max, "", "The most that it held"),
    MPITAP_COLUMN(Depth, basis, max, "", "measured in the library, derived, or unavailable"),
    MPITAP_COLUMN(Depth, mean, max, "", "What a receive found, over the sampled ones"),
    MPITAP_COLUMN(Depth, peak_site, max, "", "The call that first met the peak"),
    MPITAP_COLUMN(Depth, peak_at, max, "seconds", "When that was"),
    MPITAP_COLUMN(Depth, samples, sum, "", "How many receives were sampled"),
};
constexpr Table depth_table{
    .name = "queues.depth", .help = "Each rank's two receive queues", .columns = depth_columns};

struct Share {
    Queue queue{};
    Label communicator{};
    std::int32_t peer = 0;
    std::int64_t peak = 0;
};

constexpr std::array share_columns{
    MPITAP_COLUMN(Share, queue, key, "", "posted or unexpected"),
    MPITAP_COLUMN(Share, communicator, key, "", "Its name, or where it was made"),
    MPITAP_COLUMN(Share, peer, key, "", "The sender; -1 is any"),
    MPITAP_COLUMN(Share, peak, max, "", "The most that a sample found"),
};
constexpr Table share_table{.name = "queues.peers",
                            .help = "The queues by communicator and sender",
                            .columns = share_columns};

/// Puts a queue's samples into the event log, when they change.
class Curve {
public:
    Curve(Host& host, std::string_view name)
        : note_{.name = name, .help = "A sample of the queue", .columns = columns},
          notes_(host, note_, NoteShape::level) {}

    void see(std::int64_t depth) {
        if (std::exchange(last_, depth) != depth)
            notes_.add(depth);
    }

private:
    static constexpr std::array columns{
        Column{"depth", Cell::int64, Rule::max, "", "What it held"}};

    Table note_;
    Notes notes_;
    std::int64_t last_ = unknown;
};

constexpr std::array tables{&depth_table, &share_table, &ledger_table};

constexpr std::array parameters{Parameter{
    .name = "budget",
    .type = Parameter::Type::integer,
    .default_value = "1",
    .minimum = "1",
    .maximum = "100",
    .level = 4,
    .help = "The percentage of the run time that sampling each queue may take. Raise it to catch "
            "short peaks in a rank that receives without pause."}};

class Queues final : public Module {
public:
    explicit Queues(const Context& context)
        : host_(*context.host), receiving_(host_, context.parameters.integer("budget")),
          completing_(host_, context.parameters.integer("budget")),
          posted_(host_.add_row(depth_table, Depth{Queue::posted, Basis::derived, {}, 0})),
          unexpected_(host_.add_row(depth_table, Depth{Queue::unexpected})) {
        host_.publish({{"mpitap_queues_posted_peak", VariableClass::highwatermark,
                        "The most receives that were posted and not yet completed, since MPI "
                        "started",
                        "receives"},
                       [this] {
                           const std::scoped_lock lock(mutex_);
                           return static_cast<double>(posted_.peak);
                       }});
        host_.publish({{"mpitap_queues_unexpected_peak", VariableClass::highwatermark,
                        "The most messages that were seen waiting for a receive, since MPI started",
                        "messages"},
                       [this] { return unexpected_peak(); }});
    }

    Kinds kinds() const override {
        return {Kind::send, Kind::receive, Kind::exchange, Kind::probe, Kind::completion};
    }
    bool needs_clock() const override { return true; }

    void before_start(Library& library) override {
        library_ = &library;
        library.prepare_to_count();
    }

    void after_start(const Job& /*job*/) override {
        const std::scoped_lock lock(mutex_);
        started_ = true;
        countable_ = library_->can_count_unexpected();
        keeps_ledgers_ |= !countable_;
    }

    /// Messages that are never received would otherwise go unseen.
    void before_end() override {
        const std::scoped_lock lock(mutex_);
        sample_unexpected({}, host_.now());
        countable_ = false;
    }

    void watch(Site& site) override {
        if (library_ == nullptr)
            return;
        Ledger* ledger = site.kind != Kind::completion && site.kind != Kind::probe
                             ? ledger_of(site.thread)
                             : nullptr;
        // Each queue is sampled just before the calls that can shrink it.
        if (site.kind == Kind::completion)
            site.observe(completions_.emplace_back(Completion{*this}),
                         {.enter_from = completing_.due()});
        else if (site.kind != Kind::send && site.function != "MPI_Iprobe")
            site.observe(receives_.emplace_back(Reception{*this, ledger, site.id}),
                         {.enter_from = receiving_.due(),
                          .post_from = ledger == nullptr ? &post_from_ : nullptr});
        const bool matched =
            site.function.starts_with("MPI_Mrecv") || site.function.starts_with("MPI_Imrecv");
        if (ledger != nullptr)
            site.observe(entries_.emplace_back(LedgerEntry{*ledger, site.id, matched}));
    }

private:
    struct Reception {
        void on(const Enter& call) {
            sampled = module.receiving_.spend(call.at, module.mutex_, [&] {
                if (const auto depth = module.sample_unexpected(site, call.at))
                    module.unexpected_.sample(*depth);
                module.post_from_ = 0; // So that this call's Post comes through.
            });
        }
        void on(const Post& post) {
            if (ledger != nullptr)
                ledger->note_receive();
            if (post.depth >= module.post_from_.load(std::memory_order_relaxed))
                module.see_post(post, site, std::exchange(sampled, false));
        }

        Queues& module;
        Ledger* ledger;
        SiteId site;
        bool sampled = false;
    };

    struct Completion {
        void on(const Enter& call) {
            module.completing_.spend(call.at, module.mutex_, [&] {
                module.library_->count_posted(
                    [&](const Queued& part) { module.see_share(Queue::posted, part); });
            });
        }
        Queues& module;
    };

    struct LedgerEntry {
        void on(const Send& send) { ledger.note_send(send.message.peer); }
        void on(const Leave& call) {
            if (matched)
                ledger.note_receive();
            ledger.enter_noted(call, site);
        }

        Ledger& ledger;
        SiteId site;
        bool matched; ///< A matched probe's message is received without being posted.
    };

    /// Null where the library can be asked.
    Ledger* ledger_of(std::size_t thread) {
        while (keeps_ledgers_ && ledgers_.size() <= thread)
            ledgers_.emplace_back(host_);
        return keeps_ledgers_ ? &ledgers_[thread] : nullptr;
    }

    std::optional<std::int64_t> sample_unexpected(SiteId site, std::int64_t at) {
        if (!countable_)
            return std::nullopt;
        const auto depth = library_->count_unexpected(
            [&](const Queued& part) { see_share(Queue::unexpected, part); });
        if (depth) {
            unexpected_.basis = library_->counts_everything() ? Basis::measured : Basis::derived;
            unexpected_.see(*depth, site, at);
            unexpected_curve_.see(*depth);
        }
        return depth;
    }

    /// With the present depth, which is not recorded: the peak's site is the receive that meets it.
    std::optional<double> unexpected_peak() {
        const std::scoped_lock lock(mutex_);
        if (!started_)
            return 0;
        if (countable_ && library_->can_count_between_calls())
            highest_asked_ = std::max(
                highest_asked_, library_->count_unexpected([](const Queued&) {}).value_or(unknown));
        const std::int64_t peak = std::max(highest_asked_, unexpected_.peak);
        if (peak == unknown || !library_->counts_everything())
            return std::nullopt;
        return static_cast<double>(peak);
    }

    [[gnu::noinline]] void see_post(const Post& post, SiteId site, bool sampled) {
        const std::scoped_lock lock(mutex_);
        posted_.see(post.depth, site, host_.now());
        post_from_ = posted_.peak + 1;
        if (!sampled)
            return;
        posted_.sample(post.depth);
        posted_curve_.see(post.depth);
        if (countable_ && !library_->confirm_count(post)) {
            countable_ = false;
            unexpected_ = {Queue::unexpected};
            highest_asked_ = unknown;
        }
    }

    void see_share(Queue queue, const Queued& part) {
        Share*& row = shares_[{queue, part.communicator, part.peer}];
        if (row == nullptr)
            row = &host_.add_row(share_table, Share{queue, part.communicator, part.peer});
        row->peak = std::max(row->peak, part.count);
    }

    Host& host_;
    Library* library_ = nullptr;
    Budget receiving_, completing_;
    Gates::Limit post_from_ = 0;
    bool keeps_ledgers_ = false;
    std::deque<Ledger> ledgers_;
    std::deque<Reception> receives_;
    std::deque<Completion> completions_;
    std::deque<LedgerEntry> entries_;

    std::mutex mutex_; ///< Guards the rest.
    bool started_ = false;
    bool countable_ = false;
    std::int64_t highest_asked_ = unknown;
    Depth& posted_;
    Depth& unexpected_;
    Curve posted_curve_{host_, "queues.posted"}, unexpected_curve_{host_, "queues.unexpected"};
    std::map<std::tuple<Queue, Label, std::int32_t>, Share*> shares_;
};

} // namespace
} // namespace mpitap::queues

MPITAP_COMPONENT(module, queues){.version = MPITAP_VERSION,
                                 .description = "Posted receives and unexpected messages",
                                 .parameters = mpitap::queues::parameters,
                                 .tables = mpitap::queues::tables,
                                 .create = mpitap::create<mpitap::queues::Queues>};
