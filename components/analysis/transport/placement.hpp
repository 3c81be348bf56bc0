// Ranks' bindings laid over their hosts' topologies.
#pragma once

#include <mpitap/report.hpp>

#include <map>
#include <set>
#include <unordered_map>

namespace mpitap::transport {

class Placement {
public:
    /// `bindings` is passed apart, as it may be the table that is being read.
    Placement(Run& run, const Sheet& bindings);

    /// The smallest part of a host that holds every CPU that either rank may run on.
    Value locality(std::int64_t rank, std::int64_t peer) const;
    Value bound_to(std::int64_t rank) const;

    /// Ranks that are confined to the same cores.
    struct Crowd {
        std::vector<std::int64_t> ranks{};
        std::size_t cores = 0;
        std::set<std::int64_t> cpus{};
        bool host_has_room = false; ///< It has a core for each of its ranks.
    };
    /// Null unless they outnumber those cores.
    const Crowd* crowd_of(std::int64_t rank) const;

private:
    static constexpr std::array<std::string_view, 4> levels{"core", "cache", "numa", "package"};
    /// For each level, the one part that is meant; unknown if there are several.
    using Parts = std::array<Value, levels.size()>;

    /// A set of CPUs on a host.
    struct Binding {
        std::optional<Parts> within{};
        bool unbound = false;
        Crowd* crowd = nullptr;
    };
    struct Host {
        std::map<std::int64_t, Parts> cpus{};
        std::size_t ranks = 0;
        std::map<std::string_view, Binding> bindings{};
        std::map<std::set<Value>, Crowd> crowds{}; ///< By their cores.
    };
    struct Rank {
        Host* host = nullptr;
        const Binding* binding = &nowhere;
    };
    static const Binding nowhere;

    static Binding bind(Host& host, std::string_view cpus);
    static Value smallest_shared(const Parts& a, const Parts& b);

    std::map<Value, Host> hosts_;
    std::unordered_map<std::int64_t, Rank> ranks_;
};

} // namespace mpitap::transport
