// Fills in each pair's locality and each rank's binding, and sums up the traffic.
#include "placement.hpp"

#include <mpitap/coverage.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::transport {
namespace {

constexpr std::array crowding_columns{
    Column{"rank", Cell::int64, Rule::key, "", "Rank in the job's world"},
    Column{"sharers", Cell::int64, Rule::max, "", "The ranks confined to its cores, with itself"},
    Column{"cores", Cell::int64, Rule::max, "", "How many cores those are"},
    Column{"cpus", Cell::int64, Rule::max, "", "The hardware threads that they may use there"},
    Column{"host_has_room", Cell::boolean, Rule::max, "",
           "Whether the host has a core for each of its ranks"},
};
constexpr Table crowding_table{.name = "transport.crowding",
                               .help = "The ranks that outnumber the cores that they may run on",
                               .columns = crowding_columns};
constexpr std::array tables{&crowding_table};

void describe_traffic(Run& run, std::vector<std::string>& sentences) {
    std::map<std::string_view, double> by_path;
    double messages = 0;
    const Sheet& pairs = *run.table("transport.peers");
    const std::size_t way = pairs.at("path"), size = pairs.at("bytes"),
                      count = pairs.at("messages");
    for (const auto& row : pairs.rows) {
        by_path[known(row[way]) ? text(row[way]) : "an unknown path"] += number(row[size]);
        messages += number(row[count]);
    }
    std::vector<std::string> parts;
    parts.reserve(by_path.size());
    for (const auto& [path, bytes] : by_path)
        parts.push_back(fmt::format("{} by {}", wording::bytes(bytes), path));
    if (!parts.empty())
        sentences.push_back(
            fmt::format("Point-to-point{}: {}; {}.", coverage::unless_all(run, "transport.peers"),
                        wording::rounded_count(messages, "message"), fmt::join(parts, ", ")));
}

void describe_bindings(Run& run, std::vector<std::string>& sentences) {
    std::set<std::int64_t> unbound, crowded;
    for (const Record& binding : run.records("transport.bindings")) {
        if (text(binding["bound_to"]) == "unbound")
            unbound.insert(binding.rank());
        if (!text(binding["shares_core_with"]).empty())
            crowded.insert(binding.rank());
    }
    std::vector<std::string> parts;
    if (!unbound.empty())
        parts.push_back(wording::ranks(unbound) + " unbound");
    if (!crowded.empty())
        parts.push_back(wording::ranks(crowded) + " sharing cores");
    if (!parts.empty())
        sentences.push_back(fmt::format("Placement: {}.", fmt::join(parts, "; ")));
}

std::string others_in(const Placement::Crowd* crowd, std::int64_t rank) {
    std::string others;
    if (crowd != nullptr)
        for (const std::int64_t other : crowd->ranks)
            if (other != rank)
                others.append(others.empty() ? "" : " ").append(std::to_string(other));
    return others;
}

class Transport final : public Analysis {
public:
    bool reads(Run::Origin origin) const override { return origin != Run::Origin::difference; }

    bool applies_to(Run& run) override {
        const auto names = run.table_names();
        return std::ranges::contains(names, "transport.peers");
    }

    void derive(Run& run, Sheet& sheet) override {
        for (const Record& binding : run.records("transport.bindings"))
            if (const auto* crowd = placement_ ? placement_->crowd_of(binding.rank()) : nullptr)
                sheet.rows.push_back({binding.rank(), std::ssize(crowd->ranks),
                                      static_cast<std::int64_t>(crowd->cores),
                                      std::ssize(crowd->cpus), crowd->host_has_room});
    }

    void amend(Run& run, Sheet& sheet) override {
        if (sheet.name == "transport.bindings") {
            const Placement& placement = placement_.emplace(run, sheet);
            for (auto& row : sheet.rows) {
                const std::int64_t rank = integer(row[0]);
                row[sheet.at("bound_to")] = placement.bound_to(rank);
                row[sheet.at("shares_core_with")] =
                    run.keep(others_in(placement.crowd_of(rank), rank));
            }
        } else if (sheet.name == "transport.peers" && run.table("transport.bindings") != nullptr &&
                   placement_) {
            const std::size_t peer = sheet.at("peer"), locality = sheet.at("locality");
            for (auto& row : sheet.rows)
                row[locality] = placement_->locality(integer(row[0]), integer(row[peer]));
        }
    }

    std::vector<Section> summarize(Run& run) override {
        Section section{"Communication"};
        describe_traffic(run, section.sentences);
        describe_bindings(run, section.sentences);
        return section.sentences.empty() ? std::vector<Section>{} : std::vector{section};
    }

private:
    std::optional<Placement> placement_; ///< Once transport.bindings has been read.
};

} // namespace
} // namespace mpitap::transport

MPITAP_COMPONENT(analysis, transport){.version = MPITAP_VERSION,
                                      .description = "Traffic by path, locality and bindings",
                                      .priority = 40,
                                      .tables = mpitap::transport::tables,
                                      .create = mpitap::create<mpitap::transport::Transport>};
