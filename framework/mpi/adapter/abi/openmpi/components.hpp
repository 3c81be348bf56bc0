// Open MPI's own components.
#pragma once

#include "framework/mpi/adapter/internals.hpp"

#include <cstring>

namespace mpitap::mpi {

/// Where mca_base_component_t has its name, in Open MPI 4 and 5.
inline std::string component_name(const void* component) {
    const auto name = peek<std::array<char, 64>>(component, 84).value_or(std::array<char, 64>{});
    const std::string text(name.data(), strnlen(name.data(), name.size()));
    return text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == text.npos ? text : "";
}

} // namespace mpitap::mpi
