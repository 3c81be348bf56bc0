// mpitap info
#include "config.h"
#include "framework/cli/command.hpp"
#include "framework/cli/inventory.hpp"
#include "framework/cli/probe_list.hpp"
#include "framework/cli/reader.hpp"

#include <iostream>

namespace mpitap::cli {
namespace {

using Group = Inventory::Group;

std::vector<std::pair<std::string, std::string>> describe_build() {
    const auto installation = mca::Installation::of_command();
    return {{"version", MPITAP_VERSION},
            {"component_abi", std::to_string(component_abi)},
            {"run_format", std::to_string(store::format_version)},
            {"mpi_abis", MPITAP_MPI_ABIS},
            {"library", installation.entry_library()},
            {"site_file", installation.site_directory() / "params.yaml"},
            {"configure", MPITAP_CONFIGURE_LINE}};
}

void keep_only(std::vector<Group>& groups, std::string Group::* part, const std::string& wanted,
               const std::string& noun) {
    params::Words valid{"all"};
    for (const Group& group : groups)
        if (!params::contains(valid, group.*part))
            valid.push_back(group.*part);
    if (!params::contains(valid, wanted))
        throw std::invalid_argument("--param: unknown " + noun + " " + params::quote(wanted) +
                                    " (valid: " + params::join(valid) + ")" +
                                    params::suggestion(wanted, valid));
    std::erase_if(groups,
                  [&](const Group& group) { return wanted != "all" && group.*part != wanted; });
}

int list_probes(const InfoOptions& options) {
    Settings settings = options.settings;
    if (options.json || options.parsable)
        settings.values.emplace_back("format", options.json ? "json" : "csv");
    auto configuration = settings.configure();
    const ProbeList probes(options.probes);
    selected_format(configuration)->write_table(std::cout, probes.sheet(), {});
    if (probes.sheet().rows.empty())
        say(options.probes + " has no probes of its own; a library's are listed by its file");
    return 0;
}

} // namespace

int info(const InfoOptions& options) {
    if (!options.probes.empty())
        return list_probes(options);
    const auto configuration = options.settings.configure();
    for (const auto& warning : configuration.parameters().warnings())
        say(warning);
    const bool detailed = options.all || !options.component.empty();
    Inventory inventory{{}, groups_of(configuration), 0, detailed};
    if (options.component.empty()) {
        inventory.build = describe_build();
    } else {
        keep_only(inventory.groups, &Group::framework, options.component[0], "framework");
        keep_only(inventory.groups, &Group::name, options.component[1], "component");
    }
    const int level = options.level != 0 ? options.level : detailed ? 9 : 3;
    for (Group& group : inventory.groups)
        inventory.hidden_settings += std::erase_if(group.settings, [&](const auto* setting) {
            return setting->declaration.level > level && setting->source == "default";
        });

    (options.parsable ? print_parsable
     : options.json   ? print_json
     : options.yaml   ? print_yaml
                      : print_text)(inventory);
    return 0;
}

} // namespace mpitap::cli
