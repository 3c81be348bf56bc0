#include "placement.hpp"

#include <sstream>

namespace mpitap::transport {
namespace {

/// From "0-3,8".
std::vector<std::pair<std::int64_t, std::int64_t>> ranges_in(std::string_view list) {
    std::vector<std::pair<std::int64_t, std::int64_t>> ranges;
    std::istringstream input{std::string(list)};
    for (std::int64_t first = 0; input >> first; input.ignore()) {
        std::int64_t last = first;
        if (input.peek() == '-')
            input.ignore() >> last;
        ranges.emplace_back(first, last);
    }
    return ranges;
}

} // namespace

Placement::Placement(Run& run, const Sheet& bindings) {
    for (const Record& rank : run.records("run.ranks"))
        ranks_[rank.rank()].host = rank["host"];
    std::map<Value, std::map<std::int64_t, Parts>> hosts;
    for (const Record& cpu : run.records("transport.cpus"))
        for (std::size_t level = 0; level < levels.size(); ++level)
            hosts[ranks_[cpu.rank()].host][integer(cpu["cpu"])][level] = cpu[levels[level]];

    for (const auto& row : bindings.rows) {
        Rank& rank = ranks_[integer(row[0])];
        const auto& cpus = hosts[rank.host];
        std::size_t allowed = 0;
        for (const auto& [first, last] : ranges_in(text(row[bindings.at("cpus")])))
            for (auto cpu = cpus.lower_bound(first); cpu != cpus.end() && cpu->first <= last;
                 ++cpu) {
                Parts& within = rank.within ? *rank.within : rank.within.emplace(cpu->second);
                for (std::size_t level = 0; level < levels.size(); ++level)
                    if (within[level] != cpu->second[level])
                        within[level] = {};
                rank.cores.insert(cpu->second.front());
                ++allowed;
            }
        rank.unbound = allowed == cpus.size() && allowed > 1;
        if (rank.within)
            by_cores_[{rank.host, rank.cores}].insert(integer(row[0]));
    }
}

Value Placement::smallest_shared(const Parts& a, const Parts& b) {
    for (std::size_t level = 0; level < levels.size(); ++level)
        if (known(a[level]) && a[level] == b[level])
            return levels[level];
    return std::string_view("host");
}

Value Placement::locality(std::int64_t rank, std::int64_t peer) const {
    const auto one = ranks_.find(rank), other = ranks_.find(peer);
    if (one == ranks_.end() || other == ranks_.end())
        return {};
    if (one->second.host != other->second.host)
        return std::string_view("remote");
    return smallest_shared(one->second.within.value_or(Parts{}),
                           other->second.within.value_or(Parts{}));
}

Value Placement::bound_to(std::int64_t rank) const {
    const Rank& placed = ranks_.at(rank);
    if (!placed.within)
        return {};
    return placed.unbound ? std::string_view("unbound")
                          : smallest_shared(*placed.within, *placed.within);
}

std::set<std::int64_t> Placement::crowding(std::int64_t rank) const {
    const Rank& placed = ranks_.at(rank);
    const auto together = by_cores_.find({placed.host, placed.cores});
    if (together == by_cores_.end() || together->second.size() <= placed.cores.size())
        return {};
    std::set<std::int64_t> others = together->second;
    others.erase(rank);
    return others;
}

} // namespace mpitap::transport
