#include "definitions.hpp"

#include <charconv>

namespace mpitap::otf2 {
namespace {

OTF2_RegionRole role_of(Kind kind) {
    if (kind >= Kind::send && kind <= Kind::completion)
        return OTF2_REGION_ROLE_POINT2POINT;
    return kind == Kind::collective ? OTF2_REGION_ROLE_COLL_OTHER
           : kind == Kind::rma      ? OTF2_REGION_ROLE_RMA
           : kind == Kind::io       ? OTF2_REGION_ROLE_FILE_IO
                                    : OTF2_REGION_ROLE_FUNCTION;
}

} // namespace

void check(OTF2_ErrorCode code) {
    if (code != OTF2_SUCCESS)
        throw std::runtime_error(std::string("cannot write OTF2: ") +
                                 OTF2_Error_GetDescription(code));
}

OTF2_StringRef Definitions::string(std::string_view text) {
    constexpr std::size_t most_remembered = 1 << 16; // Probes' messages may all differ.
    if (const auto known = strings_.find(text); known != strings_.end())
        return known->second;
    if (strings_.size() < most_remembered)
        strings_.emplace(text, next_string_);
    check(OTF2_GlobalDefWriter_WriteString(writer_, next_string_, std::string(text).c_str()));
    return next_string_++;
}

OTF2_RegionRef Definitions::add_region(std::string_view name, OTF2_RegionRole role,
                                       OTF2_Paradigm paradigm, std::string_view site) {
    const auto self = static_cast<OTF2_RegionRef>(places_.size() + probes_.size());
    std::uint32_t line = 0;
    if (const std::size_t colon = site.rfind(':');
        colon != std::string_view::npos &&
        std::from_chars(site.begin() + colon + 1, site.end(), line).ptr == site.end())
        site = site.substr(0, colon);
    const OTF2_StringRef named = string(name), description = string(""), file = string(site);
    check(OTF2_GlobalDefWriter_WriteRegion(writer_, self, named, named, description, role, paradigm,
                                           OTF2_REGION_FLAG_NONE, file, line, line));
    return self;
}

OTF2_RegionRef Definitions::region(std::uint32_t place) {
    if (const auto known = places_.find(place); known != places_.end())
        return known->second;
    const trace::Place& at = trace_.places()[place];
    const OTF2_RegionRef self =
        add_region(at.function, role_of(at.kind), OTF2_PARADIGM_MPI, at.site);
    return places_[place] = self;
}

OTF2_RegionRef Definitions::region(std::string_view probe) {
    if (const auto known = probes_.find(probe); known != probes_.end())
        return known->second;
    const OTF2_RegionRef self = add_region(probe, OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER, "");
    return probes_[std::string(probe)] = self;
}

OTF2_ParameterRef Definitions::parameter(std::string_view name, OTF2_ParameterType type) {
    const auto [known, is_new] =
        parameters_.try_emplace({std::string(name), type}, parameters_.size());
    if (is_new)
        check(OTF2_GlobalDefWriter_WriteParameter(writer_, known->second, string(name), type));
    return known->second;
}

OTF2_CommRef Definitions::communicator(const trace::Event& event) {
    const auto self = static_cast<OTF2_CommRef>(communicators_.size());
    Communicator& known =
        communicators_.try_emplace(event.communicator, Communicator{self}).first->second;
    known.members.insert(
        static_cast<std::uint64_t>(trace_.streams()[static_cast<std::size_t>(event.stream)].rank));
    if (event.peer >= 0)
        known.members.insert(static_cast<std::uint64_t>(event.peer));
    return known.self;
}

/// Returns the first location of each rank. Streams keep their numbers, and a rank that has no
/// log but is sent to gets an empty location after them.
std::vector<std::uint64_t> Definitions::write_locations(const std::vector<std::uint64_t>& events) {
    std::vector<trace::Stream> streams(std::from_range, trace_.streams());
    std::map<std::int32_t, std::uint64_t> first_of_rank;
    for (std::size_t i = 0; i < streams.size(); ++i)
        first_of_rank.try_emplace(streams[i].rank, i);
    for (std::int32_t rank = 0; rank < ranks(); ++rank)
        if (first_of_rank.try_emplace(rank, streams.size()).second)
            streams.push_back({.rank = rank, .host = "unknown"});

    check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, 0, string("job"), string("machine"),
                                                   OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    std::map<std::string_view, OTF2_SystemTreeNodeRef> hosts;
    std::vector<std::uint64_t> firsts;
    for (const auto& [rank, first] : first_of_rank) {
        const auto [host, is_new] = hosts.try_emplace(streams[first].host, hosts.size() + 1);
        if (is_new)
            check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer_, host->second,
                                                           string(host->first), string("node"), 0));
        check(OTF2_GlobalDefWriter_WriteLocationGroup(
            writer_, static_cast<OTF2_LocationGroupRef>(rank),
            string("rank " + std::to_string(rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS, host->second,
            OTF2_UNDEFINED_LOCATION_GROUP));
        firsts.push_back(first);
    }
    for (std::size_t i = 0; i < streams.size(); ++i)
        check(OTF2_GlobalDefWriter_WriteLocation(
            writer_, i, string("thread " + std::to_string(streams[i].thread)),
            OTF2_LOCATION_TYPE_CPU_THREAD, i < events.size() ? events[i] : 0,
            static_cast<OTF2_LocationGroupRef>(streams[i].rank)));
    return firsts;
}

std::int32_t Definitions::ranks() const {
    std::int32_t last = trace_.streams().back().rank;
    for (const auto& [identity, each] : communicators_)
        last = std::max(last, static_cast<std::int32_t>(*each.members.rbegin()));
    return last + 1;
}

std::size_t Definitions::finish(const std::vector<std::uint64_t>& events) {
    const auto write_group = [&](OTF2_GroupRef self, OTF2_GroupType type, OTF2_GroupFlag flags,
                                 const std::vector<std::uint64_t>& members) {
        check(OTF2_GlobalDefWriter_WriteGroup(writer_, self, string(""), type, OTF2_PARADIGM_MPI,
                                              flags, static_cast<std::uint32_t>(members.size()),
                                              members.data()));
    };
    const std::vector<std::uint64_t> firsts = write_locations(events);
    write_group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_FLAG_NONE, firsts);
    std::map<OTF2_CommRef, std::int64_t> in_order;
    for (const auto& [identity, each] : communicators_)
        in_order[each.self] = identity;
    for (const auto& [self, identity] : in_order) {
        const auto& members = communicators_.at(identity).members;
        // With this flag, events name ranks of the world.
        write_group(self + 1, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                    {members.begin(), members.end()});
        check(OTF2_GlobalDefWriter_WriteComm(writer_, self,
                                             string(trace_.communicator_name(identity)), self + 1,
                                             OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
    return std::max<std::size_t>(events.size(), *std::ranges::max_element(firsts) + 1);
}

} // namespace mpitap::otf2
