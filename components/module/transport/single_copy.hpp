// Transfers that the kernel makes straight from one process's memory to another's.
#pragma once

#include <mpitap/module.hpp>

namespace mpitap::transport {

/// Puts those of the libraries that are loaded by now into the event log, if there is one.
void note_single_copies(Host& host);

} // namespace mpitap::transport
