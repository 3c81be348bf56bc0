// Getting mpitap into ranks through launchers that do not forward the environment.
#pragma once

#include "framework/agent/handover.hpp"
#include "params/words.hpp"

namespace mpitap::cli {

/// Whether `command` names a program that starts ranks.
bool is_launcher(const std::string& command);

/// Sets variables that make such launchers, wherever `command` calls them, add `preload` and our
/// own variables to each rank's environment.
void arrange_forwarding(const params::Words& command, const agent::Variables& preload);

} // namespace mpitap::cli
