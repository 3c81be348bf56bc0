// The outcome of all settings: each parameter's value, and the selected components.
#pragma once

#include "framework/mca/catalog.hpp"
#include "framework/mca/frameworks.hpp"
#include "framework/mca/installation.hpp"
#include "params/registry.hpp"

namespace mpitap::mca {

class Configuration {
public:
    enum class Role {
        command,  ///< Opens every component, so that every name is checked.
        observed, ///< Opens only what was asked for, and only what records.
    };

    /// Throws params::Error. A component that cannot be opened is left for selected() to report.
    Configuration(Role role, const Installation& installation,
                  std::vector<params::Assignment> assignments);

    const params::Registry& parameters() const { return registry_; }
    const std::vector<Entry>& entries() const { return entries_; }

    /// Highest priority first. Throws params::Error if what was asked for cannot be had.
    std::vector<const Entry*> selected(std::string_view framework) const;

    /// `Interface` is the base class of the entry's framework.
    template <class Interface>
    std::unique_ptr<Interface> create(const Entry& entry, Host* host = nullptr) {
        auto component =
            entry.descriptor->create({scopes_.emplace_back(registry_, entry.prefix()), host});
        if (dynamic_cast<Interface*>(component.get()) == nullptr)
            throw std::runtime_error(entry.name + " is not a " + entry.framework + " component");
        return std::unique_ptr<Interface>(static_cast<Interface*>(component.release()));
    }

private:
    void select(const Framework& framework, Role role);
    void declare_parameters(Entry& entry, const Framework& framework);

    params::Registry registry_;
    std::vector<Entry> entries_;
    std::deque<std::string> default_priorities_;
    std::deque<params::Scope> scopes_;
    std::vector<std::pair<std::string, std::string>> failures_; ///< Framework, message.
};

} // namespace mpitap::mca
