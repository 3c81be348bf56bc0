// Shell completion, for the scripts in contrib/completion.
#pragma once

#include "framework/cli/manual/syntax.hpp"

namespace mpitap::cli::manual {

/// Reads a command line's words as typed, each ended by NUL, and says what the one at `index` may
/// become. The first line is one of
///
///     words N, files N, directories N    for what follows the word's first N characters
///     command N                          another program's command line starts at word N
///
/// and each further one has a word, a tab and its description. Returns the exit status.
int complete(const Command& top, std::size_t index);

} // namespace mpitap::cli::manual
