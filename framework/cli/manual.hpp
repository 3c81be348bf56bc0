// The subcommands that describe the command line itself.
#pragma once

#include "framework/cli/command.hpp"

#include <CLI/App.hpp>

namespace mpitap::cli {

/// Once every other subcommand has been added.
inline void add_manual(CLI::App& /*app*/, Action& /*action*/) {}

} // namespace mpitap::cli
