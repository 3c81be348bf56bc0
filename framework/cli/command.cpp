#include "framework/cli/command.hpp"

#include "params/parse.hpp"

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

void Settings::refuse(const params::Words& prefixes, const std::string& because) const {
    for (const auto& [name, value] : values)
        for (const auto& prefix : prefixes)
            if (name.starts_with(prefix))
                throw params::Error("command line: " + name + " would have no effect: " += because);
}

mca::Configuration Settings::configure_reading() const {
    auto configuration = configure();
    refuse({"module", "clock", "output"}, "it is for 'mpitap run'");
    return configuration;
}

Parameters::Value parse_option(std::string_view option, const Parameter& form,
                               std::string_view text) {
    try {
        return params::parse(form, text);
    } catch (const params::Error& error) {
        throw params::Error(std::string(option) + ": " + error.what());
    }
}

void say(std::string_view sentence) {
    std::cerr << "mpitap: " + wording::printable(sentence) + "\n";
}

} // namespace mpitap::cli
