// One thread's events, as OTF2 wants them: properly nested, and never going back in time.
#pragma once

#include "definitions.hpp"

#include <unordered_map>

namespace mpitap::otf2 {

/// What a rank's open requests were started by: a send or a post.
using Requests = std::unordered_map<std::int64_t, trace::Event>;

class Location {
public:
    Location(OTF2_EvtWriter* writer, trace::Trace& trace, Definitions& definitions,
             Requests& requests)
        : writer_(writer), trace_(trace), definitions_(definitions), requests_(requests) {}

    void add(const trace::Event& event);
    void add(std::int64_t at, const trace::Note& note);
    /// Leaves whatever is open.
    OTF2_EvtWriter* finish();

private:
    struct Open {
        OTF2_RegionRef region;
        std::optional<std::int64_t> ends;    ///< Nothing for a probe's region.
        std::vector<trace::Event> results{}; ///< The details that belong at its end.
    };

    OTF2_TimeStamp time(std::int64_t at) {
        return static_cast<OTF2_TimeStamp>(now_ = std::max(now_, at));
    }
    void enter(OTF2_RegionRef region, std::int64_t at, std::optional<std::int64_t> ends);
    void leave(std::int64_t at);
    void leave_calls(std::int64_t ended_by);
    void begin(const trace::Event& detail);
    void end(const trace::Event& detail, OTF2_TimeStamp at);

    OTF2_EvtWriter* writer_;
    trace::Trace& trace_;
    Definitions& definitions_;
    Requests& requests_;
    std::vector<Open> stack_;
    std::int64_t now_ = 0;
};

} // namespace mpitap::otf2
