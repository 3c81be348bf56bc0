#include "params/sources.hpp"

#include "params/parse.hpp"
#include "params/words.hpp"

#include <cstdlib>
#include <unistd.h>

namespace mpitap::params {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view value_prefix = "MPITAP_MCA_";
constexpr const char* command_line_names = "MPITAP_COMMAND_LINE";
constexpr std::string_view file_prefix = "MPITAP_CONFIG_";

std::string variable_for(std::string_view name) {
    return std::string(value_prefix).append(name);
}

std::string variable_for_file(std::size_t index) {
    return std::string(file_prefix) + std::to_string(index);
}

void add_command_line(std::vector<Assignment>& all, const CommandLine& command_line) {
    Words seen;
    for (const auto& [name, text] : command_line.values) {
        if (contains(seen, name))
            throw Error("command line: " + quote(name) + " is set twice");
        seen.push_back(name);
        all.push_back({name, text, "command line"});
    }
}

void add_environment(std::vector<Assignment>& all) {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view setting = *entry;
        const std::size_t equals = setting.find('=');
        if (!setting.starts_with(value_prefix) || equals == std::string_view::npos)
            continue;
        const std::string variable(setting.substr(0, equals));
        all.push_back({variable.substr(value_prefix.size()),
                       std::string(setting.substr(equals + 1)), "environment " + variable});
    }
}

void add_file(std::vector<Assignment>& all, const fs::path& file) {
    const auto assignments = read_file(file);
    all.append_range(assignments);
}

void add_optional_file(std::vector<Assignment>& all, const fs::path& file) {
    if (std::error_code error; fs::exists(file, error))
        add_file(all, file);
}

} // namespace

void CommandLine::export_to_environment() const {
    Words names;
    for (const auto& [name, text] : values) {
        setenv(variable_for(name).c_str(), text.c_str(), 1);
        names.push_back(name);
    }
    setenv(command_line_names, join(names, ",").c_str(), 1);
    for (std::size_t i = 0; i < files.size(); ++i)
        setenv(variable_for_file(i).c_str(), fs::absolute(files[i]).c_str(), 1);
    unsetenv(variable_for_file(files.size()).c_str());
}

CommandLine CommandLine::from_environment() {
    CommandLine result;
    if (const char* names = std::getenv(command_line_names))
        for (const auto& name : split(names))
            if (const char* text = std::getenv(variable_for(name).c_str()))
                result.values.emplace_back(name, text);
    while (const char* file = std::getenv(variable_for_file(result.files.size()).c_str()))
        result.files.emplace_back(file);
    return result;
}

std::vector<Assignment> gather(const CommandLine& command_line, const fs::path& site_directory) {
    std::vector<Assignment> all;
    add_optional_file(all, site_directory / "params-override.yaml");
    for (auto& assignment : all)
        assignment.overrides = true;
    add_command_line(all, command_line);
    add_environment(all);
    for (auto file = command_line.files.rbegin(); file != command_line.files.rend(); ++file)
        add_file(all, *file);
    if (const auto home = home_directory())
        add_optional_file(all, fs::path(*home) / ".config/mpitap/params.yaml");
    add_optional_file(all, site_directory / "params.yaml");
    return all;
}

} // namespace mpitap::params
