// Merging rows by their columns' rules.
#pragma once

#include <mpitap/report.hpp>

namespace mpitap::store {

/// Sorts the rows by their keys and merges those whose keys are equal.
void combine(Sheet& sheet);

/// See Run::group.
Sheet group(const Sheet& sheet, const std::vector<std::string>& keys);

} // namespace mpitap::store
