// One-sided communication in a sentence.
#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/core.h>

namespace {

using namespace mpitap;

class Rma final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    std::vector<Section> summarize(Run& run) override {
        double calls = 0, bytes = 0, epochs = 0, flushes = 0, seconds = 0;
        for (const Record& target : run.records("rma.targets")) {
            calls += number(target["calls"]);
            bytes += number(target["bytes"]);
        }
        for (const Record& kind : run.records("rma.epochs")) {
            (text(kind["kind"]).starts_with("flush") ? flushes : epochs) += number(kind["epochs"]);
            seconds += number(kind["seconds"]);
        }
        if (calls + epochs == 0)
            return {};
        const std::string synchronizing =
            epochs + flushes > 0 ? fmt::format("; {:.0f} epochs and {:.0f} flushes took {}", epochs,
                                               flushes, wording::seconds(seconds))
                                 : "";
        return {{"Communication",
                 {fmt::format("RMA{}: {} in {:.0f} accesses{}.",
                              coverage::unless_all(run, "rma.targets"), wording::bytes(bytes),
                              calls, synchronizing)}}};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, rma){.version = MPITAP_VERSION,
                                .description = "Totals of one-sided communication",
                                .priority = 35,
                                .create = mpitap::create<Rma>};
