#pragma once

#include <mpitap/trace.hpp>

namespace mpitap::text_format {

/// A line for each event, in the order of time.
void write_timeline(std::ostream& out, trace::Trace& trace, const trace::Selection& selection);

} // namespace mpitap::text_format
