// Which call site of one build is which of another.
#pragma once

#include <mpitap/report.hpp>

#include <unordered_map>

namespace mpitap::store::algebra {

using SiteMap = std::unordered_map<std::string_view, std::string_view>;

/// For each site of `from` that has a counterpart in `to`, that one's name; no two share one.
///
/// Within one binary a site is itself. Between builds, the sites of each calling function are
/// lined up in order, by their MPI functions, source text and counts; then what is left is paired
/// where only one site fits.
SiteMap match_sites(Run& from, Run& to);

} // namespace mpitap::store::algebra
