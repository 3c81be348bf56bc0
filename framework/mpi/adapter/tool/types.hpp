// Between MPI_T's constants and ours.
#pragma once

#include "framework/mpi/adapter/library.hpp"

#include <cstring>

namespace mpitap::mpi::tool {

// All ABIs number classes and bindings as the standard lists them, and so do we.
static_assert(MPI_T_PVAR_CLASS_GENERIC - MPI_T_PVAR_CLASS_STATE ==
              static_cast<int>(VariableClass::generic));
static_assert(MPI_T_BIND_MPI_INFO - MPI_T_BIND_NO_OBJECT ==
              static_cast<int>(VariableBinding::info));

inline int constant_of(VariableClass variable_class) {
    return MPI_T_PVAR_CLASS_STATE + static_cast<int>(variable_class);
}

inline VariableClass class_of(int constant) {
    return static_cast<VariableClass>(constant - MPI_T_PVAR_CLASS_STATE);
}

inline VariableBinding binding_of(int constant) {
    return static_cast<VariableBinding>(constant - MPI_T_BIND_NO_OBJECT);
}

VariableType type_of(MPI_Datatype datatype);
MPI_Datatype datatype_of(VariableType type);

constexpr bool is_number(VariableType type) {
    return type < VariableType::text;
}

/// Calls `use` with a zero of the C type that holds a number of `type`.
auto with_number(VariableType type, auto use) {
    switch (type) {
    case VariableType::int32:
        return use(std::int32_t{});
    case VariableType::uint32:
        return use(std::uint32_t{});
    case VariableType::int64:
        return use(std::int64_t{});
    case VariableType::uint64:
        return use(std::uint64_t{});
    case VariableType::boolean:
        return use(std::uint8_t{});
    default:
        return use(double{});
    }
}

template <class Number>
Number element_of(const void* buffer, std::size_t index) {
    Number number{};
    std::memcpy(&number, static_cast<const char*>(buffer) + index * sizeof number, sizeof number);
    return number;
}

} // namespace mpitap::mpi::tool
