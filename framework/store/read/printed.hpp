#pragma once

#include <mpitap/printed.hpp>

#include <string>

namespace mpitap::store {

/// What printf would have made of `format` and what is `stored` as in Printed::arguments.
std::string print(std::string_view format, std::string_view stored);

} // namespace mpitap::store
