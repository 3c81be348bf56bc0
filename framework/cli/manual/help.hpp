// --help, and the answer to a wrong command line.
#pragma once

#include "framework/cli/manual/syntax.hpp"

namespace mpitap::cli::manual {

std::string help(const Command& command);

/// Of the subcommand `name`, or of `top` if that is empty. Returns the exit status.
int print_help(const Command& top, const std::string& name);

/// `unexpected` are the words that the parser had no use for, and `error` is what it said.
std::string complaint(const Command& command, const Words& unexpected, const std::string& error);

} // namespace mpitap::cli::manual
