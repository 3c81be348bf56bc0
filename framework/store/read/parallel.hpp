// Spreading the work on many ranks over the cores.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace mpitap::store {

/// Calls `work` with each index below `count`, showing progress as `task`. A few are done on the
/// calling thread alone. Rethrows the first exception.
void in_parallel(std::string_view task, std::size_t count,
                 const std::function<void(std::size_t)>& work);

} // namespace mpitap::store
