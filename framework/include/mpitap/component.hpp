/// @file
/// The descriptor that every component exports, as a plugin or compiled in.
#pragma once

#include <mpitap/parameter.hpp>
#include <mpitap/table.hpp>

#include <memory>

/// The release that these headers belong to.
#define MPITAP_VERSION "0.3.1"

namespace mpitap {

/// Changes whenever the installed headers change in a way that needs plugins rebuilt.
inline constexpr std::uint32_t component_abi = 3;

class Host;

/// The base of Module, Clock, Analysis and Format.
class Component {
public:
    virtual ~Component() = default;
};

/// What a component is built from. Both outlive it.
struct Context {
    const Parameters& parameters; ///< Its own, by their short names.
    Host* host;                   ///< The observed process, for a module; otherwise null.
};

/// All that mpitap knows of a component before it creates one. MPITAP_COMPONENT defines it.
struct Descriptor {
    std::uint32_t abi = component_abi; ///< First in every version, so that any loader can read it.
    std::string_view version{};
    std::string_view description{};
    /// Higher comes first. Users change it with `<framework>_<name>_priority`.
    int priority = 50;
    /// Runs only when it is named: `all` leaves it out.
    bool opt_in = false;
    std::span<const Parameter> parameters{};
    std::span<const Table* const> tables{};
    /// Why the component cannot work on this machine; empty if it can.
    std::string (*obstacle)() = nullptr;
    std::unique_ptr<Component> (*create)(const Context&) = nullptr;
};

/// For Descriptor::create.
template <class T>
std::unique_ptr<Component> create(const Context& context) {
    if constexpr (std::is_constructible_v<T, const Context&>)
        return std::make_unique<T>(context);
    else
        return std::make_unique<T>();
}

} // namespace mpitap

/// Defines the descriptor of `mpitap_<framework>_<name>.so`. A braced initializer follows.
#define MPITAP_COMPONENT(framework, name)                                                          \
    extern "C" [[gnu::visibility(                                                                  \
        "default")]] constinit const ::mpitap::Descriptor mpitap_##framework##_##name##_component
