// What a user would call the program that a command runs.
#pragma once

#include <span>
#include <string>

namespace mpitap::runtime {

/// The file name of the command's first word, or for Python, of its script or module.
std::string program_name(std::span<const std::string> command);

/// The same for this process.
std::string own_program_name();

} // namespace mpitap::runtime
