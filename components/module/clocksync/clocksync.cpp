// Measures each clock against its parent in a tree: as MPI starts and ends, and now and then after
// a collective operation on the world.
#include <mpitap/module.hpp>

#include <deque>

namespace {

using namespace mpitap;
using Type = Parameter::Type;

struct Sample {
    std::int32_t peer;
    std::int64_t sent_ticks;
    std::int64_t peer_ticks;
    std::int64_t returned_ticks;
    Instant at;
    Duration round_trip;
};

static_assert(offsetof(Sample, returned_ticks) == offsetof(Exchanged, returned));

constexpr std::array columns{
    MPITAP_COLUMN(Sample, at, key, "seconds", "When it was taken, by the rank's own clock"),
    MPITAP_COLUMN(Sample, peer, max, "", "The rank that answered"),
    MPITAP_COLUMN(Sample, round_trip, min, "seconds", "Of the quickest exchange"),
    MPITAP_COLUMN(Sample, sent_ticks, max, "", "The rank's clock when it asked"),
    MPITAP_COLUMN(Sample, peer_ticks, max, "", "The peer's clock when it answered"),
    MPITAP_COLUMN(Sample, returned_ticks, max, "", "The rank's clock when it had the answer"),
};
constexpr Table samples_table{
    .name = "clocksync.samples", .help = "Ping-pongs between clocks", .columns = columns};
constexpr std::array tables{&samples_table};

constexpr std::array note_columns{
    Column{"seconds", Cell::duration, Rule::sum, "seconds", "How long it took"}};
constexpr Table measured_note{
    .name = "clocksync.measured", .help = "A measurement has ended", .columns = note_columns};

constexpr std::array parameters{
    Parameter{.name = "interval",
              .type = Type::duration,
              .default_value = "2s",
              .minimum = "1ms",
              .level = 3,
              .help = "About how often to measure, where collective operations give the chance. "
                      "Lower it if the clocks' drift changes quickly."},
    Parameter{.name = "exchanges",
              .type = Type::integer,
              .default_value = "20",
              .minimum = "1",
              .maximum = "100000",
              .level = 5,
              .help = "Ping-pongs in a measurement, of which the quickest is kept. Raise it on a "
                      "busy network."},
    Parameter{.name = "patience",
              .type = Type::duration,
              .default_value = "3s",
              .minimum = "1ms",
              .maximum = "1h",
              .level = 5,
              .help = "How long to wait for another rank before going on without it. Raise it on "
                      "a slow file system."},
};

class ClockSync final : public Module {
public:
    explicit ClockSync(const Context& context)
        : host_(*context.host), settings_(context.parameters) {}

    Kinds kinds() const override { return {Kind::collective}; }

    void before_start(Library& library) override { library_ = &library; }

    void after_start(const Job& job) override {
        if (std::exchange(size_, job.size) != 0)
            return;
        if (!host_.on_every_rank("clocksync", settings_.duration("patience")))
            return host_.warn("clocksync is off, as not every rank runs it in this run directory");
        if (!(tree_ = library_->join_clock_tree(host_.clock_domain())))
            return host_.warn("clocksync is off, as it needs MPI_Init");
        measure(0);
    }

    /// A rank that missed a measurement would keep its partners waiting.
    bool ignores_pauses() const override { return true; }

    void watch(Site& site) override {
        if (!site.function.starts_with("MPI_I") && holds_everyone(site.function, 1))
            site.observe(chances_.emplace_back(Chance{*this, site.function}));
    }

    void before_end() override {
        if (tree_)
            measure(-1);
        tree_.reset();
    }

private:
    using Time = std::chrono::steady_clock;

    struct Chance {
        /// MPI keeps threads from doing this at once on one communicator.
        void on(const Meet& meet) const {
            if (meet.communicator->is_world && module.tree_ && meet.number >= module.due_ &&
                holds_everyone(function, meet.bytes_sent))
                module.measure(meet.number);
        }

        ClockSync& module;
        std::string_view function;
    };

    void measure(std::int64_t number) {
        constexpr int longer_at_the_end = 20; // Nothing has brought the ranks together.
        const std::int64_t began = host_.now();
        due_ = next_due(number);
        const auto quickest = tree_->measure(
            number, host_.ticker(), static_cast<int>(settings_.integer("exchanges")),
            settings_.duration("patience") * (number < 0 ? longer_at_the_end : 1), due_);
        if (quickest)
            host_.add_row(samples_table, Sample{quickest->peer,
                                                quickest->sent,
                                                quickest->peer_time,
                                                quickest->returned,
                                                {quickest->sent},
                                                {quickest->returned - quickest->sent}});
        notes_.add(Duration{host_.now() - began});
        if (tree_->gave_up())
            host_.warn("clocksync stopped early on some ranks, as another did not answer in time");
        last_time_ = Time::now();
    }

    /// By the pace so far. The stride grows by steps, since a burst says little about what follows.
    std::int64_t next_due(std::int64_t number) {
        constexpr double most_growth = 4;
        const auto stride = static_cast<double>(
            std::max<std::int64_t>(number - std::exchange(last_number_, number), 0));
        const double growth = std::chrono::duration<double>(settings_.duration("interval")) /
                              (Time::now() - last_time_ + std::chrono::nanoseconds(1));
        return number + 1 + static_cast<std::int64_t>(stride * std::min(growth, most_growth));
    }

    Host& host_;
    const Parameters& settings_;
    Notes notes_{host_, measured_note};
    std::deque<Chance> chances_;
    Library* library_ = nullptr;
    std::int32_t size_ = 0;
    std::unique_ptr<ClockTree> tree_;
    std::int64_t due_ = 0;
    std::int64_t last_number_ = 0;
    Time::time_point last_time_ = Time::now();
};

} // namespace

MPITAP_COMPONENT(module, clocksync){
    .version = MPITAP_VERSION,
    .description = "Measures the hosts' clocks by ping-pong; the one module that communicates",
    .priority = 20,
    .opt_in = true,
    .parameters = parameters,
    .tables = tables,
    .create = mpitap::create<ClockSync>};
