// Says so when the ranks of a job did not all record the same things.
#include <mpitap/report.hpp>

namespace {

using namespace mpitap;

class Realms final : public Analysis {
public:
    std::vector<Section> summarize(Run& run) override {
        constexpr std::size_t most_rows = 4;
        const Sheet& realms = *run.table("run.realms");
        if (realms.rows.size() < 2)
            return {};
        Section section{.title = "Realms: the ranks recorded different things",
                        .sheet = {.fields = {{"realm"},
                                             {"members"},
                                             {"modules"},
                                             {"variables", Field::Type::integer}}}};
        auto largest = run.records("run.realms");
        std::ranges::stable_sort(
            largest, [](const Record& a, const Record& b) { return b["ranks"] < a["ranks"]; });
        if (largest.size() > most_rows)
            section.sentences.push_back("These are the largest; run.realms has all " +
                                        std::to_string(largest.size()) + ".");
        for (const Record& realm : std::span(largest).first(std::min(most_rows, largest.size())))
            section.sheet.rows.push_back(
                {realm["realm"], realm["members"], realm["modules"], realm["variables"]});
        return {std::move(section)};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, realms){.version = MPITAP_VERSION,
                                   .description = "Which ranks recorded what, if they differ",
                                   .priority = 5,
                                   .create = mpitap::create<Realms>};
