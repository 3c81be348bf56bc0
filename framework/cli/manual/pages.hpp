// The man pages and the reference pages, made from the declarations.
#pragma once

#include "framework/cli/manual/syntax.hpp"

#include <filesystem>

namespace mpitap::cli::manual {

/// Into man1/, man5/, man7/ and reference/ of `directory`. The plugins in `plugins`, if that is not
/// empty, stand for the installed ones. Nobody's settings are read. Returns the exit status.
int write_pages(const Command& top, const std::string& plugins, const std::string& date,
                const std::filesystem::path& directory);

} // namespace mpitap::cli::manual
