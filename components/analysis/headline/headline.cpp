// The report's first line: what ran where, and what became of it.
#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <map>

namespace {

using namespace mpitap;

std::string listed(const std::set<std::string_view>& names) {
    constexpr std::ptrdiff_t most = 3;
    if (std::ssize(names) <= most)
        return fmt::format("{}", fmt::join(names, " + "));
    return fmt::format("{} + {} more",
                       fmt::join(names.begin(), std::next(names.begin(), most), " + "),
                       std::ssize(names) - most);
}

class Headline final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    std::vector<Section> summarize(Run& run) override {
        std::set<std::string_view> programs, libraries, hosts;
        std::map<std::string_view, std::set<std::int64_t>> by_state;
        const auto ranks = run.whole().records("run.ranks");
        for (const Record& rank : ranks) {
            by_state[text(rank["state"])].insert(rank.rank());
            if (!known(rank["host"])) // Its file is cut short.
                continue;
            programs.insert(text(rank["program"]));
            libraries.insert(known(rank["mpi"]) ? text(rank["mpi"]) : "no MPI");
            hosts.insert(text(rank["host"]));
        }
        std::vector<std::string> states;
        states.reserve(by_state.size());
        for (const auto& [state, members] : by_state)
            states.push_back((by_state.size() > 1 ? wording::ranks(members) + " " : "") +
                             (state == "unknown" ? "in an unknown state" : std::string(state)));
        const std::size_t size = coverage::job_size(run);
        const std::string on_record =
            (ranks.size() < size ? fmt::format("{} of ", ranks.size()) : "") +
            wording::count(size, "rank");
        return {{fmt::format("{}{}: {} on {}, {}; {}", listed(programs),
                             run.origin() == Run::Origin::mean ? " (mean of runs)" : "", on_record,
                             wording::count(hosts.size(), "host"), listed(libraries),
                             fmt::join(states, "; "))}};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, headline){.version = MPITAP_VERSION,
                                     .description = "The program, its ranks and their state",
                                     .priority = 80,
                                     .create = mpitap::create<Headline>};
