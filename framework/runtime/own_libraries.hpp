// The libraries that mpitap brings into the observed process.
#pragma once

#include "framework/runtime/loaded_object.hpp"

#include <vector>

namespace mpitap::runtime {

/// While mpitap is starting, those are the runtime and whatever was loaded after it.
std::vector<LoadedObject> loaded_since_runtime();

/// AddressSanitizer replaces `throw`, and aborts there if the program began with no C++ library.
/// So what we have loaded is sent straight to the real one.
void make_throwing_safe();

/// Most of what they have paged in was for starting.
void release_pages(const std::vector<LoadedObject>& objects);

} // namespace mpitap::runtime
