// A module for the tests, built against the installed headers. Macros make it faulty.
#include <mpitap/module.hpp>

#include <cstdio>
#include <stdexcept>

#ifndef SAMPLE_ABI
#define SAMPLE_ABI mpitap::component_abi
#endif

namespace {

using namespace mpitap;

[[gnu::constructor]] void announce() {
    if (std::getenv("SAMPLE_ANNOUNCE") != nullptr)
        (void)std::fputs("sample was opened\n", stderr);
}

struct Row {
    void on(const Leave& /*call*/) {
        if (++left == throw_at)
            throw std::runtime_error("as asked");
    }

    Text note{};
    std::int64_t entered = 0;
    std::int64_t left = 0;
    std::int64_t throw_at = 0;
};

constexpr std::array columns{MPITAP_COLUMN(Row, note, key, "", "The parameter"),
                             MPITAP_COLUMN(Row, entered, sum, "", "Collectives entered"),
                             MPITAP_COLUMN(Row, left, sum, "", "Collectives left")};
constexpr Table table{.name = "sample.counts", .help = "Collectives", .columns = columns};
constexpr std::array tables{&table};
constexpr std::array parameters{
    Parameter{.name = "note", .default_value = "none", .level = 1, .help = "Any text."},
    Parameter{.name = "throw_at", .type = Parameter::Type::integer, .default_value = "0"}};

class Sample final : public Module {
public:
    explicit Sample(const Context& context) : context_(context) {}
    Kinds kinds() const override { return {Kind::collective}; }
    void watch(Site& site) override {
        Row& row = context_.host->add_row(
            table, Row{.note = context_.host->text(context_.parameters.string("note")),
                       .throw_at = context_.parameters.integer("throw_at")});
        site.count_entries(row.entered);
        site.observe(row);
    }

private:
    Context context_;
};

} // namespace

MPITAP_COMPONENT(module, sample){.abi = SAMPLE_ABI,
                                 .version = "7.7",
                                 .description = "Counts collectives",
                                 .parameters = parameters,
                                 .tables = tables,
                                 .create = mpitap::create<Sample>};
