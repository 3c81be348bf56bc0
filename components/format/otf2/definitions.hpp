// What an OTF2 archive's events refer to, gathered while they are written.
#pragma once

#include <mpitap/trace.hpp>

#include <otf2/otf2.h>

#include <map>
#include <set>

namespace mpitap::otf2 {

/// Throws std::runtime_error unless `code` is success.
void check(OTF2_ErrorCode code);

class Definitions {
public:
    Definitions(OTF2_GlobalDefWriter* writer, trace::Trace& trace)
        : writer_(writer), trace_(trace) {}

    OTF2_StringRef string(std::string_view text);
    OTF2_RegionRef region(std::uint32_t place);
    OTF2_RegionRef region(std::string_view probe);
    OTF2_ParameterRef parameter(std::string_view name, OTF2_ParameterType type);
    /// Its members are taken to be the ranks that use it, or that are named on it.
    OTF2_CommRef communicator(const trace::Event& event);

    /// Writes the rest. `events` has the count for each stream. Returns how many locations there
    /// are.
    std::size_t finish(const std::vector<std::uint64_t>& events);

private:
    struct Communicator {
        OTF2_CommRef self;
        std::set<std::uint64_t> members{};
    };

    OTF2_RegionRef add_region(std::string_view name, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                              std::string_view site);
    std::int32_t ranks() const;
    std::vector<std::uint64_t> write_locations(const std::vector<std::uint64_t>& events);

    OTF2_GlobalDefWriter* writer_;
    trace::Trace& trace_;
    OTF2_StringRef next_string_ = 0;
    std::map<std::string, OTF2_StringRef, std::less<>> strings_;
    std::map<std::uint32_t, OTF2_RegionRef> places_;
    std::map<std::string, OTF2_RegionRef, std::less<>> probes_;
    std::map<std::pair<std::string, OTF2_ParameterType>, OTF2_ParameterRef> parameters_;
    std::map<std::int64_t, Communicator> communicators_;
};

} // namespace mpitap::otf2
