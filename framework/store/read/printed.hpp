#pragma once

#include <mpitap/printed.hpp>

#include <string>

namespace mpitap::store {

/// What printf would have made of `format` and the stored arguments.
std::string print(std::string_view format, const Printed& stored);

} // namespace mpitap::store
