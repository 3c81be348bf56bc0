// What follows from the command line itself: its help, its errors, the man pages and completion.
// CLI11 is slow to compile, so it is turned into a Command here and the work is done in manual/.
#pragma once

#include "framework/cli/command.hpp"
#include "framework/cli/manual/completion.hpp"
#include "framework/cli/manual/help.hpp"
#include "framework/cli/manual/pages.hpp"

#include <CLI/App.hpp>

namespace mpitap::cli {

inline manual::Option describe(const CLI::Option& option) {
    manual::Option plain{.help = option.get_description(), .required = option.get_required()};
    for (const auto& name : option.get_snames())
        plain.names.push_back("-" + name);
    for (const auto& name : option.get_lnames())
        plain.names.push_back("--" + name);
    plain.values = params::split(option.get_option_text(), " ");
    if (plain.values.empty() && option.get_items_expected_max() > 0)
        plain.values = {plain.names.empty() ? option.get_name() : "VALUE"};
    plain.repeats = plain.names.empty() && option.get_expected_max() > 1;
    return plain;
}

/// Without the subcommands that are hidden, which is to say in no group.
inline manual::Command describe(const CLI::App& app) {
    manual::Command plain{.name = app.get_name(),
                          .summary = app.get_description(),
                          .footer = app.get_footer(),
                          .is_subcommand = app.get_parent() != nullptr,
                          .ends_in_command = app.get_positionals_at_end()};
    for (const CLI::Option* option : app.get_options())
        (option->nonpositional() ? plain.options : plain.arguments).push_back(describe(*option));
    for (const CLI::App* command : app.get_subcommands({}))
        if (!command->get_group().empty())
            plain.subcommands.push_back(describe(*command));
    return plain;
}

/// Once every other subcommand has been added.
inline void add_manual(CLI::App& app, Action& action) {
    struct Request {
        std::string command, directory, plugins, date;
        std::size_t word = 0;
    };
    const auto request = std::make_shared<Request>();
    const auto add = [&](const char* name, const char* help, Action work) -> CLI::App& {
        return *app.add_subcommand(name, help)
                    ->group("")
                    ->callback([&action, work = std::move(work)] { action = work; });
    };

    add("help", "Print a command's help", [&app, request] {
        return manual::print_help(describe(app), request->command);
    }).add_option("COMMAND", request->command, "By default, mpitap itself");

    add("complete", "Complete one of the NUL-terminated words on standard input",
        [&app, request] { return manual::complete(describe(app), request->word); })
        .add_option("INDEX", request->word, "Which, from 0")
        ->required();

    CLI::App& pages = add("manual", "Write the man pages and reference pages", [&app, request] {
        return manual::write_pages(describe(app), request->plugins, request->date,
                                   request->directory);
    });
    pages.add_option("DIR", request->directory, "Where to")->required();
    pages.add_option("--plugins", request->plugins, "Not the installed ones")->option_text("DIR");
    pages.add_option("--date", request->date, "For the footers")->option_text("DATE")->required();

    auto commands = app.get_subcommands({});
    commands.push_back(&app);
    for (CLI::App* command : commands)
        command->formatter_fn([](const CLI::App* asked, const std::string&, CLI::AppFormatMode) {
            return manual::help(describe(*asked));
        });
    app.failure_message([](const CLI::App* top, const CLI::Error& error) {
        const auto used = top->get_subcommands();
        const bool in_subcommand = !used.empty() && top->remaining().empty();
        return manual::complaint(describe(in_subcommand ? *used.front() : *top),
                                 top->remaining(true), error.what());
    });
}

} // namespace mpitap::cli
