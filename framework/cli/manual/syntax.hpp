// The command line, as plain data.
#pragma once

#include "params/words.hpp"

namespace mpitap::cli::manual {

using params::Words;

struct Option {
    /// As in "-o, --output DIR" or "PART...".
    std::string spelling() const;

    Words names{};  ///< With their dashes. A positional argument has none.
    Words values{}; ///< A placeholder for each word that it takes.
    std::string help{};
    bool required = false;
    bool repeats = false;
};

struct Example {
    std::string command;
    std::string purpose;
};

struct Command {
    /// As in "mpitap report".
    std::string title() const;
    std::string synopsis() const;
    /// The footer's lines that have a command, two or more spaces and its purpose.
    std::vector<Example> examples() const;
    /// The rest of the footer.
    std::string description() const;

    /// Null if there is none.
    const Option* option(std::string_view wanted) const;
    const Command* subcommand(std::string_view wanted) const;

    std::string name{};
    std::string summary{};
    std::string footer{};
    bool is_subcommand = false;
    bool ends_in_command = false; ///< Its arguments are another program's command line.
    std::vector<Option> arguments{};
    std::vector<Option> options{};
    std::vector<Command> subcommands{};
};

} // namespace mpitap::cli::manual
