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

const Placement::Binding Placement::nowhere{};

Placement::Placement(Run& run, const Sheet& bindings) {
    for (const Record& rank : run.records("run.ranks"))
        ++(ranks_[rank.rank()].host = &hosts_[rank["host"]])->ranks;
    for (const Record& cpu : run.records("transport.cpus")) {
        Parts& parts = ranks_.at(cpu.rank()).host->cpus[integer(cpu["cpu"])];
        for (std::size_t level = 0; level < levels.size(); ++level)
            parts[level] = cpu[levels[level]];
    }
    for (const std::size_t cpus = bindings.at("cpus"); const auto& row : bindings.rows) {
        Rank& rank = ranks_.at(integer(row[0]));
        const auto [binding, is_new] = rank.host->bindings.try_emplace(text(row[cpus]));
        if (is_new)
            binding->second = bind(*rank.host, binding->first);
        rank.binding = &binding->second;
        if (rank.binding->crowd != nullptr)
            rank.binding->crowd->ranks.push_back(integer(row[0]));
    }
}

Placement::Binding Placement::bind(Host& host, std::string_view cpus) {
    Binding binding;
    std::set<Value> cores;
    std::set<std::int64_t> allowed;
    for (const auto& [first, last] : ranges_in(cpus))
        for (auto cpu = host.cpus.lower_bound(first); cpu != host.cpus.end() && cpu->first <= last;
             ++cpu) {
            Parts& within = binding.within ? *binding.within : binding.within.emplace(cpu->second);
            for (std::size_t level = 0; level < levels.size(); ++level)
                if (within[level] != cpu->second[level])
                    within[level] = {};
            cores.insert(cpu->second.front());
            allowed.insert(cpu->first);
        }
    if (allowed.empty())
        return binding;
    binding.unbound = allowed.size() == host.cpus.size() && allowed.size() > 1;
    std::set<Value> all_cores;
    for (const auto& [number, parts] : host.cpus)
        all_cores.insert(parts.front());
    binding.crowd = &host.crowds[cores];
    binding.crowd->cores = cores.size();
    binding.crowd->cpus.merge(allowed);
    binding.crowd->host_has_room = host.ranks <= all_cores.size();
    return binding;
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
    return smallest_shared(one->second.binding->within.value_or(Parts{}),
                           other->second.binding->within.value_or(Parts{}));
}

Value Placement::bound_to(std::int64_t rank) const {
    const Binding& placed = *ranks_.at(rank).binding;
    if (!placed.within)
        return {};
    return placed.unbound ? std::string_view("unbound")
                          : smallest_shared(*placed.within, *placed.within);
}

const Placement::Crowd* Placement::crowd_of(std::int64_t rank) const {
    const Crowd* crowd = ranks_.at(rank).binding->crowd;
    return crowd != nullptr && crowd->ranks.size() > crowd->cores ? crowd : nullptr;
}

} // namespace mpitap::transport
