#pragma once

#include <mpitap/library.hpp>

namespace mpitap::mpi {

/// See Library::join_clock_tree.
std::unique_ptr<ClockTree> join_clock_tree(std::string_view clock);

} // namespace mpitap::mpi
