/// @file
/// Choosing names by a list parameter.
#pragma once

#include <mpitap/parameter.hpp>

#include <fnmatch.h>
#include <initializer_list>
#include <strings.h>

namespace mpitap {

/// Whether `patterns` choose a thing that goes by any of `names`. They are shell patterns in either
/// letter case, or `all`; a `^` before the list makes it one of things to leave out.
inline bool chosen(const Parameters::List& patterns, std::initializer_list<std::string> names) {
    const bool excluding = !patterns.empty() && patterns.front().starts_with('^');
    for (const std::string& word : patterns)
        for (const std::string& name : names)
            if (const char* pattern = word.c_str() + (word.starts_with('^') ? 1 : 0);
                fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0 ||
                strcasecmp(pattern, "all") == 0)
                return !excluding;
    return excluding;
}

} // namespace mpitap
