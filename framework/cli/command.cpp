#include "framework/cli/command.hpp"

#include <mpitap/wording.hpp>

#include <iostream>

namespace mpitap::cli {

params::CommandLine Settings::command_line() const {
    return {values, {files.begin(), files.end()}};
}

mca::Configuration Settings::configure() const {
    const auto installation = mca::Installation::of_command();
    return {mca::Configuration::Role::command, installation,
            params::gather(command_line(), installation.site_directory())};
}

void say(std::string_view sentence) {
    std::cerr << "mpitap: " + wording::printable(sentence) + "\n";
}

} // namespace mpitap::cli
