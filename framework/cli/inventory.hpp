// What `mpitap info` shows, and the four ways of showing it.
#pragma once

#include "framework/mca/configuration.hpp"

#include <mpitap/report.hpp>

namespace mpitap::cli {

struct Inventory {
    /// A component, or with the name "base" what a framework has of its own.
    struct Group {
        std::string framework;
        std::string name;
        const mca::Entry* entry = nullptr;
        std::vector<const params::Setting*> settings{};
        std::vector<Sheet> tables{};
    };

    std::vector<std::pair<std::string, std::string>> build; ///< Empty with --param.
    std::vector<Group> groups;
    std::size_t hidden_settings = 0; ///< By their level.
    bool with_columns = false;
};

/// Every component, parameter and table. They point into `configuration`.
std::vector<Inventory::Group> groups_of(const mca::Configuration& configuration);

/// Its help, and what it accepts.
std::string explanation(const Parameter& parameter);

void print_text(const Inventory& inventory);
void print_parsable(const Inventory& inventory);
void print_json(const Inventory& inventory);
void print_yaml(const Inventory& inventory);

} // namespace mpitap::cli
