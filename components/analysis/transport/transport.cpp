// Fills in each pair's locality and each rank's binding, and sums up the traffic.
#include "placement.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

namespace mpitap::transport {
namespace {

void describe_traffic(Run& run, std::vector<std::string>& sentences) {
    std::map<std::string_view, double> by_path;
    double messages = 0;
    for (const Record& pair : run.records("transport.peers")) {
        by_path[known(pair["path"]) ? text(pair["path"]) : "an unknown path"] +=
            number(pair["bytes"]);
        messages += number(pair["messages"]);
    }
    std::vector<std::string> parts;
    parts.reserve(by_path.size());
    for (const auto& [path, bytes] : by_path)
        parts.push_back(fmt::format("{} by {}", wording::bytes(bytes), path));
    if (!parts.empty())
        sentences.push_back(fmt::format(
            "Point-to-point: {}; {}.",
            wording::count(static_cast<std::size_t>(messages), "message"), fmt::join(parts, ", ")));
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

class Transport final : public Analysis {
public:
    void amend(Run& run, Sheet& sheet) override {
        if (sheet.name == "transport.bindings") {
            const Placement placement(run, sheet);
            for (auto& row : sheet.rows) {
                row[sheet.at("bound_to")] = placement.bound_to(integer(row[0]));
                row[sheet.at("shares_core_with")] = run.keep(
                    fmt::format("{}", fmt::join(placement.crowding(integer(row[0])), " ")));
            }
        } else if (sheet.name == "transport.peers" && run.table("transport.bindings") != nullptr) {
            const Placement placement(run, *run.table("transport.bindings"));
            const std::size_t peer = sheet.at("peer"), locality = sheet.at("locality");
            for (auto& row : sheet.rows)
                row[locality] = placement.locality(integer(row[0]), integer(row[peer]));
        }
    }

    std::vector<Section> summarize(Run& run) override {
        Section section{"Communication"};
        describe_traffic(run, section.sentences);
        describe_bindings(run, section.sentences);
        return section.sentences.empty() ? std::vector<Section>{} : std::vector{section};
    }
};

} // namespace
} // namespace mpitap::transport

MPITAP_COMPONENT(analysis, transport){.version = MPITAP_VERSION,
                                      .description = "Traffic by path, locality and bindings",
                                      .priority = 40,
                                      .create = mpitap::create<mpitap::transport::Transport>};
