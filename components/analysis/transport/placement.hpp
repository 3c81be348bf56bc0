// Ranks' bindings laid over their hosts' topologies.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>

namespace mpitap::transport {

class Placement {
public:
    /// `bindings` is passed apart, as it may be the table that is being read.
    Placement(Run& run, const Sheet& bindings);

    /// The smallest part of a host that holds every CPU that either rank may run on.
    Value locality(std::int64_t rank, std::int64_t peer) const;
    Value bound_to(std::int64_t rank) const;
    /// The other ranks confined to the same cores, if together they outnumber those.
    std::set<std::int64_t> crowding(std::int64_t rank) const;

private:
    static constexpr std::array<std::string_view, 4> levels{"core", "cache", "numa", "package"};
    /// For each level, the one part that is meant; unknown if there are several.
    using Parts = std::array<Value, levels.size()>;

    struct Rank {
        Value host{};
        std::optional<Parts> within{};
        std::set<Value> cores{};
        bool unbound = false;
    };

    static Value smallest_shared(const Parts& a, const Parts& b);

    std::map<std::int64_t, Rank> ranks_;
    std::map<std::pair<Value, std::set<Value>>, std::set<std::int64_t>> by_cores_;
};

} // namespace mpitap::transport
