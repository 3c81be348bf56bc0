#include "framework/cli/manual/syntax.hpp"

namespace mpitap::cli::manual {
namespace {

constexpr std::string_view gap = "  ";

} // namespace

std::string Option::spelling() const {
    const std::string between = names.empty() || values.empty() ? "" : " ";
    return params::join(names) + between + params::join(values, " ") + (repeats ? "..." : "");
}

std::string Command::title() const {
    return is_subcommand ? "mpitap " + name : name;
}

std::string Command::synopsis() const {
    Words parts{title(), is_subcommand ? "[OPTIONS]" : "COMMAND [OPTIONS]"};
    for (const Option& each : options)
        if (each.required)
            parts.push_back(each.names.front() + " " + params::join(each.values, " "));
    if (ends_in_command)
        parts.emplace_back("--");
    for (const Option& each : arguments)
        parts.push_back(each.required ? each.spelling() : "[" + each.spelling() + "]");
    return params::join(parts, " ");
}

std::vector<Example> Command::examples() const {
    std::vector<Example> all;
    for (const auto& line : params::split(footer, "\n"))
        if (const auto at = line.find(gap); at != std::string::npos)
            all.push_back({line.substr(0, at), std::string(params::trim(line.substr(at)))});
    return all;
}

std::string Command::description() const {
    Words lines = params::split(footer, "\n");
    std::erase_if(lines, [](const auto& line) { return line.contains(gap); });
    return params::join(lines, "\n");
}

const Option* Command::option(std::string_view wanted) const {
    for (const Option& each : options)
        if (params::contains(each.names, wanted))
            return &each;
    return nullptr;
}

const Command* Command::subcommand(std::string_view wanted) const {
    for (const Command& each : subcommands)
        if (each.name == wanted)
            return &each;
    return nullptr;
}

} // namespace mpitap::cli::manual
