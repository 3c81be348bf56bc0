// The man pages and the reference pages, made from the declarations.
#pragma once

#include "framework/cli/manual/syntax.hpp"

#include <filesystem>

namespace mpitap::cli::manual {

/// Into man1/, man5/, man7/ and reference/ of `directory`. Of plugins, only those in `plugins` are
/// described, and nobody's settings are read. Returns the exit status.
int write_pages(const Command& top, const std::string& plugins, const std::string& date,
                const std::filesystem::path& directory);

} // namespace mpitap::cli::manual
