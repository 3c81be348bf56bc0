#include "framework/cli/manual/help.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <iostream>

namespace mpitap::cli::manual {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string columns(std::string_view heading, const Pairs& rows) {
    std::size_t width = 0;
    for (const auto& row : rows)
        width = std::max(width, row.first.size());
    std::string text = rows.empty() ? "" : fmt::format("\n{}:\n", heading);
    for (const auto& [term, meaning] : rows)
        text += fmt::format("  {:<{}}  {}\n", term, width, meaning);
    return text;
}

Pairs rows_of(const std::vector<Option>& options) {
    Pairs rows;
    for (const Option& option : options)
        rows.emplace_back(option.spelling(), option.help);
    return rows;
}

std::string unknown_command(const Command& top, const std::string& word) {
    Words names;
    for (const Command& command : top.subcommands)
        names.push_back(command.name);
    const std::string nearest = params::suggestion(word, names);
    return "unknown command " + params::quote(word) +
           (nearest.empty() ? " (valid: " + params::join(names) +
                                  "); to record a job, put 'mpitap run --' in front of it"
                            : nearest);
}

std::string unknown_option(const Command& command, const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    Words long_names;
    for (const Option& option : command.options)
        long_names.push_back(option.names.back());
    // Any two letters are near each other, so a short option gets no suggestion.
    std::string advice = name.size() > 2 ? params::suggestion(name, long_names) : "";
    if (advice.empty() && command.ends_in_command)
        advice = "; the launcher and its options go after --";
    if (advice.empty() && !command.is_subcommand)
        advice = "; options go after the command";
    return "unknown option " + params::quote(name) + advice;
}

std::string mistake(const Command& command, const Words& unexpected, const std::string& error) {
    for (const std::string& word : unexpected) {
        if (word.starts_with('-') && word != "--")
            return unknown_option(command, word);
        if (!command.is_subcommand)
            return unknown_command(command, word);
    }
    return error;
}

} // namespace

std::string help(const Command& command) {
    Pairs subcommands, examples;
    for (const Command& each : command.subcommands)
        subcommands.emplace_back(each.name, each.summary);
    for (const auto& [line, purpose] : command.examples())
        examples.emplace_back(line, purpose);
    const std::string description = command.description();
    return fmt::format("{}\n\nUsage: {}\n", command.summary, command.synopsis()) +
           (description.empty() ? "" : "\n" + description + "\n") +
           columns("Commands", subcommands) + columns("Arguments", rows_of(command.arguments)) +
           columns("Options", rows_of(command.options)) + columns("Examples", examples) +
           (command.is_subcommand ? "" : "\nSee 'mpitap COMMAND --help', or 'man mpitap'.\n");
}

int print_help(const Command& top, const std::string& name) {
    const Command* command = name.empty() ? &top : top.subcommand(name);
    if (command == nullptr)
        throw std::invalid_argument(unknown_command(top, name));
    std::cout << help(*command);
    return 0;
}

std::string complaint(const Command& command, const Words& unexpected, const std::string& error) {
    return fmt::format("mpitap: {}\nUsage: {}\nSee '{} --help'.\n",
                       wording::printable(mistake(command, unexpected, error)), command.synopsis(),
                       command.title());
}

} // namespace mpitap::cli::manual
