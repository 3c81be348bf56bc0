#include "framework/mca/configuration.hpp"

#include "framework/mca/plugins.hpp"
#include "framework/mca/selection.hpp"
#include "params/parse.hpp"

#include <algorithm>

namespace mpitap::mca {
namespace {

namespace fs = std::filesystem;
using params::Words;
using Selects = Framework::Selects;

std::vector<fs::path> directories_in(const Words& list) {
    constexpr Parameter path{.type = Parameter::Type::path};
    std::vector<fs::path> directories;
    for (const auto& word : params::split(params::join(list, ":"), ":"))
        directories.emplace_back(std::get<std::string>(params::parse(path, word)));
    return directories;
}

void check_directories(const Parameters::Value& value) {
    for (const auto& directory : directories_in(std::get<Words>(value)))
        if (std::error_code error; !fs::is_directory(directory, error))
            throw params::Error(params::quote(directory.string()) + " is not a directory");
}

} // namespace

Configuration::Configuration(Role role, const Installation& installation,
                             std::vector<params::Assignment> assignments)
    : registry_(std::move(assignments)) {
    for (const auto& parameter : general_parameters())
        registry_.declare("", parameter,
                          parameter.name == "mca_component_path" ? check_directories : nullptr);
    auto directories = directories_in(registry_.list("mca_component_path"));
    if (plugins_are_supported)
        directories.push_back(installation.plugin_directory());
    entries_ = discover(directories);

    for (const auto& framework : frameworks())
        select(framework, role);

    Words unopened;
    for (const auto& entry : entries_)
        if (entry.descriptor == nullptr)
            unopened.push_back(entry.prefix());
    registry_.reject_unknown_names(unopened);
}

void Configuration::select(const Framework& framework, Role role) {
    const std::string name(framework.name());
    std::vector<Entry*> members;
    Words installed;
    for (auto& entry : entries_)
        if (entry.framework == name) {
            members.push_back(&entry);
            installed.push_back(entry.name);
        }
    const auto request = [&](const Parameters::Value& value) {
        const auto* one = std::get_if<std::string>(&value);
        return requested(framework, one != nullptr ? Words{*one} : std::get<Words>(value),
                         installed);
    };
    const auto& selector = registry_.declare("", framework.selector, request);
    const Words wanted = request(selector.value);
    for (const auto& parameter : framework.parameters)
        registry_.declare(name + "_base_", parameter);

    const std::string subject = selector.source + ": " + name + ": ";
    std::vector<Entry*> usable;
    Words obstacles;
    for (Entry* entry : members) {
        bool asked = entry->direct || params::contains(wanted, entry->name);
        if (!entry->plugin.empty() && (role == Role::command || (asked && framework.records)))
            load_plugin(*entry);
        if (entry->descriptor != nullptr)
            declare_parameters(*entry, framework);
        const bool named =
            params::contains(params::split(params::lower(selector.text), "^,[] "), entry->name);
        if (entry->descriptor != nullptr && entry->descriptor->opt_in && !entry->direct)
            asked = asked && named;
        if (entry->direct && named && !params::contains(wanted, entry->name))
            failures_.emplace_back(
                name, subject + entry->name +
                          " cannot be left out: it was built with --enable-mca-direct");

        if (!entry->fault.empty()) {
            entry->verdict = "cannot be loaded: " + entry->fault;
            if (asked)
                failures_.emplace_back(name, subject + entry->name + " " + entry->verdict);
        } else if (!asked || entry->descriptor == nullptr) {
            entry->verdict = name + " is " + params::quote(selector.text);
        } else if (auto* obstacle = entry->descriptor->obstacle;
                   obstacle != nullptr && !(entry->verdict = obstacle()).empty()) {
            obstacles.push_back(entry->name + " cannot be used: " + entry->verdict);
        } else {
            usable.push_back(entry);
        }
    }

    std::ranges::stable_sort(
        usable, [](const Entry* a, const Entry* b) { return a->priority > b->priority; });
    for (Entry* entry : usable) {
        entry->selected = framework.selects == Selects::many || entry == usable.front();
        if (!entry->selected)
            entry->verdict = usable.front()->name + " has a higher priority";
    }
    if (framework.selects == Selects::many ? !obstacles.empty() : usable.empty())
        failures_.emplace_back(
            name, subject + (obstacles.empty() ? "none is left" : params::join(obstacles, "; ")));
}

void Configuration::declare_parameters(Entry& entry, const Framework& framework) {
    for (const auto& parameter : entry.descriptor->parameters)
        registry_.declare(entry.prefix(), parameter);
    if (framework.selects == Selects::one_by_name)
        return;
    const Parameter priority{
        .name = "priority",
        .type = Parameter::Type::integer,
        .default_value =
            default_priorities_.emplace_back(std::to_string(entry.descriptor->priority)),
        .minimum = "0",
        .maximum = "100",
        .level = 7,
        .help = framework.selects == Selects::many
                    ? "Components with a higher priority act first. Change it to reorder them."
                    : "The usable component with the highest priority is chosen. Raise it to "
                      "prefer this one without ruling out the others."};
    entry.priority =
        static_cast<int>(std::get<std::int64_t>(registry_.declare(entry.prefix(), priority).value));
}

std::vector<const Entry*> Configuration::selected(std::string_view framework) const {
    for (const auto& [owner, message] : failures_)
        if (owner == framework)
            throw params::Error(message);
    std::vector<const Entry*> result;
    for (const auto& entry : entries_)
        if (entry.framework == framework && entry.selected)
            result.push_back(&entry);
    std::ranges::stable_sort(
        result, [](const Entry* a, const Entry* b) { return a->priority > b->priority; });
    return result;
}

} // namespace mpitap::mca
