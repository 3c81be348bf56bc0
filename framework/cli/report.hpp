// What `mpitap report` writes, for the subcommands that end in a report.
#pragma once

#include "framework/cli/reader.hpp"

namespace mpitap::cli {

/// The table or, if that is empty, the summary.
void write_unfiltered(std::ostream& out, Format& format, Reader& reader, const std::string& table);

} // namespace mpitap::cli
