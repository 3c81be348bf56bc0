// The frameworks, and the parameters that belong to no component.
#pragma once

#include <mpitap/parameter.hpp>

#include <span>

namespace mpitap::mca {

struct Framework {
    enum class Selects { many, one_by_priority, one_by_name };

    Parameter selector; ///< Named as the framework.
    Selects selects;
    bool records;                          ///< Its components run in the observed process.
    std::span<const Parameter> parameters; ///< Named `<framework>_base_<name>`.

    std::string_view name() const { return selector.name; }
};

std::span<const Framework> frameworks();
std::span<const Parameter> general_parameters();

} // namespace mpitap::mca
