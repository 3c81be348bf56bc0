// The report of a mean starts with the runs that went into it, and how far they vary.
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <map>

namespace {

using namespace mpitap;

std::string with_spread(const Record& figure) {
    return wording::seconds(number(figure["value"])) +
           (known(figure["spread"]) ? " ± " + wording::seconds(number(figure["spread"])) : "");
}

std::string times_of(Run& run) {
    std::vector<std::string> times;
    for (const Record& figure : run.records("mean.figures"))
        if (text(figure["table"]) == "run.ranks")
            times.push_back(fmt::format("{} time {}",
                                        text(figure["column"]) == "seconds" ? "run" : "MPI",
                                        with_spread(figure)));
    return fmt::to_string(fmt::join(times, ", "));
}

/// Such as runs of 2 ranks with runs of 4, whose mean is seldom what was meant.
void describe_unlike(const std::vector<Record>& runs, std::vector<std::string>& sentences) {
    for (const std::string_view column : {"ranks", "program", "mpi", "state"}) {
        std::map<std::string, std::size_t> values;
        for (const Record& each : runs)
            ++values[column == "ranks" ? std::to_string(integer(each[column]))
                                       : std::string(text(each[column]))];
        std::vector<std::string> parts;
        parts.reserve(values.size());
        for (const auto& [value, count] : values)
            parts.push_back(fmt::format("{} in {}", value, wording::count(count, "run")));
        if (parts.size() > 1)
            sentences.push_back(
                fmt::format("They differ in {}: {}.", column, fmt::join(parts, "; ")));
    }
}

class MeanOfRuns final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin == Run::Origin::mean; }

    std::vector<Section> summarize(Run& run) override {
        const auto runs = run.records("mean.runs");
        Section section{"The mean of " + wording::count(runs.size(), "run")};
        if (const std::string times = times_of(run); !times.empty())
            section.sentences.push_back(fmt::format("For the mean rank: {}.", times));
        describe_unlike(runs, section.sentences);
        if (std::ranges::any_of(
                runs, [&](const Record& each) { return each["ranks"] != runs.front()["ranks"]; }))
            section.sentences.emplace_back("Above, each run weighs the same. Below, each rank "
                                           "does, and is the mean of the runs that have it.");
        return {std::move(section)};
    }
};

} // namespace

MPITAP_COMPONENT(analysis, mean){.version = MPITAP_VERSION,
                                 .description = "The runs in a mean, and their spread",
                                 .priority = 96,
                                 .create = mpitap::create<MeanOfRuns>};
