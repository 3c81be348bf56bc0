// Calls, time and bytes for each function and call site.
#include "observers.hpp"

namespace {

using namespace mpitap;
using timing::Calls;

constexpr Column site_column = MPITAP_COLUMN(Calls, site, key, "", "Where it was called");
constexpr std::array columns{
    function_at(site_column),
    site_column,
    MPITAP_COLUMN(Calls, calls, sum, "", "How often it was entered"),
    MPITAP_COLUMN(Calls, seconds, sum, "seconds", "Time inside, with a call that never returned"),
    MPITAP_COLUMN(Calls, min_seconds, min, "seconds", "The shortest call that returned"),
    MPITAP_COLUMN(Calls, max_seconds, max, "seconds", "The longest call that returned"),
    MPITAP_COLUMN(Calls, bytes_sent, sum, "bytes", "Sent, put or written"),
    MPITAP_COLUMN(Calls, bytes_received, sum, "bytes", "What arrived for the calls made here"),
    MPITAP_COLUMN(Calls, kind, max, "", "The kind of call; setup is start-up and finalizing"),
    MPITAP_COLUMN(Calls, histogram, sum, "seconds", "How long the calls at each site took"),
};
constexpr Table calls_table{.name = "timing.calls",
                            .help = "Calls, time and bytes for each function and call site",
                            .columns = columns};
constexpr std::array tables{&calls_table};

constexpr std::array parameters{Parameter{
    .name = "skip",
    .type = Parameter::Type::list,
    .choices = words_of(Kind{}),
    .level = 3,
    .help = "Kinds of call to leave out. Skip local or probe if a program makes so many of those "
            "that timing them slows it."}};

class Timing final : public Module {
public:
    explicit Timing(const Context& context) : host_(*context.host) {
        const auto& skipped = context.parameters.list("skip");
        for (auto kind = 0U; kind <= static_cast<unsigned>(Kind::local); ++kind)
            if (!std::ranges::contains(skipped, nth_word(words_of(Kind{}), kind)))
                kinds_.add(static_cast<Kind>(kind));
    }

    Kinds kinds() const override { return kinds_; }
    bool needs_clock() const override { return true; }

    void watch(Site& site) override {
        Calls& row = host_.add_row(calls_table, Calls{.site = site.id, .kind = site.kind});
        site.count_entries(row.calls);
        site.count_arrivals(row.bytes_received);
        site.observe(row);
    }

private:
    Host& host_;
    Kinds kinds_;
};

} // namespace

MPITAP_COMPONENT(module, timing){.version = MPITAP_VERSION,
                                 .description = "Calls, time and bytes by function and call site",
                                 .priority = 80,
                                 .parameters = parameters,
                                 .tables = tables,
                                 .create = mpitap::create<Timing>};
