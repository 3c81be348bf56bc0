// One module in three versions. The second adds a column, and the third changes what one means.
#include <mpitap/module.hpp>

#ifndef RELEASE
#define RELEASE 1
#endif

namespace {

using namespace mpitap;

struct Row {
    std::int64_t size = 7, extra = 5, calls = 0;
};

struct Variable {
    Text name{}, unit{};
    double value = 2;
};

constexpr std::string_view unit = RELEASE < 3 ? "bytes" : "words";
constexpr std::array columns{MPITAP_COLUMN(Row, extra, sum, "", "Only in later versions"),
                             MPITAP_COLUMN(Row, size, sum, unit, "A size"),
                             MPITAP_COLUMN(Row, calls, sum, "", "Collectives entered")};
constexpr Table counts{.name = "versions.counts",
                       .columns = std::span(columns).subspan(RELEASE == 1 ? 1 : 0)};
constexpr std::array variable_columns{MPITAP_COLUMN(Variable, name, meaning, "", ""),
                                      MPITAP_COLUMN(Variable, unit, meaning, "", ""),
                                      MPITAP_COLUMN(Variable, value, sum, "", "")};
constexpr Table variables{.name = "versions.variables", .columns = variable_columns};
constexpr std::array tables{&counts, &variables};

class Versions final : public Module {
public:
    explicit Versions(const Context& context) : row_(context.host->add_row(counts, Row{})) {
        Host& host = *context.host;
        host.add_row(variables, Variable{host.text("level"), host.text(unit)});
    }
    Kinds kinds() const override { return {Kind::collective}; }
    void watch(Site& site) override { site.count_entries(row_.calls); }

private:
    Row& row_;
};

} // namespace

MPITAP_COMPONENT(module, versions){.tables = tables, .create = mpitap::create<Versions>};
