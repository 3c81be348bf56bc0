// Where a rank may run, and what its host is made of.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::transport {

extern const Table bindings_table;
extern const Table cpus_table;

/// Every rank records its binding, and one on each host the topology.
void record_placement(Host& host);

} // namespace mpitap::transport
