#include "framework/runtime/launch/program_name.hpp"

#include "framework/store/files.hpp"
#include "params/words.hpp"

#include <cerrno>
#include <sstream>

namespace mpitap::runtime {
namespace {

std::string file_name(const std::string& path) {
    const std::filesystem::path whole(path);
    return whole.has_filename() ? whole.filename() : whole.parent_path().filename();
}

/// Such as python, python3 or python3.14t.
bool is_python(const std::string& name) {
    return name.starts_with("python") && name.find_first_not_of("0123456789.dt", 6) == name.npos;
}

/// Empty if the code is given in the command or on standard input.
std::string script_in(std::span<const std::string> arguments) {
    for (auto word = arguments.begin(); word != arguments.end() && *word != "-"; ++word) {
        if (!word->starts_with('-'))
            return file_name(*word);
        // Letters may be run together, up to the first that takes a value. The long options are
        // Python's and mpi4py's.
        const bool long_with_value =
            params::contains({"--check-hash-based-pycs", "-rc", "--rc", "-p", "--profile"}, *word);
        const std::size_t letter =
            word->starts_with("--") ? word->npos : word->find_first_of("cmWX");
        if (letter == word->npos && !long_with_value)
            continue;
        const char option = long_with_value ? '-' : (*word)[letter];
        std::string value = long_with_value ? "" : word->substr(letter + 1);
        if (option == 'c' || (value.empty() && word + 1 == arguments.end()))
            break;
        if (value.empty())
            value = *++word;
        if (option == 'm' && !params::contains({"mpi4py", "mpi4py.run", "mpi4py.futures"}, value))
            return value;
    }
    return {};
}

} // namespace

std::string program_name(std::span<const std::string> command) {
    const std::string name = file_name(command.front());
    const std::string script = is_python(name) ? script_in(command.subspan(1)) : "";
    return script.empty() ? name : script;
}

std::string own_program_name() {
    if (!is_python(program_invocation_short_name))
        return program_invocation_short_name;
    params::Words command;
    std::istringstream words(store::read_if_present("/proc/self/cmdline").value_or(""));
    for (std::string word; std::getline(words, word, '\0');)
        command.push_back(word);
    return command.empty() ? program_invocation_short_name : program_name(command);
}

} // namespace mpitap::runtime
