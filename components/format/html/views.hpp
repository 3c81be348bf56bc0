// What the charts are drawn from. Each function adds nothing if the run lacks its tables.
#pragma once

#include "page.hpp"

#include <mpitap/trace.hpp>

namespace mpitap::html {

/// Each rank's time by kind of call.
void add_ranks(Page& page, Run& run);
/// Totals by function and by site, and each site's spread over ranks and over
/// `durations`, which are the sums of timing.histogram, or null.
void add_sites(Page& page, Run& run, const Sheet* durations);
/// Who sent to, accessed and waited for whom; in blocks of ranks if there are too many pairs.
void add_matrices(Page& page, Run& run, std::size_t most_cells);
/// Each rank's peaks, and the deepest queues over time.
void add_queues(Page& page, Run& run);
/// The longest `most_calls` of the selection, and if that is not all, the rest in slices of time.
void add_timeline(Page& page, Run& run, const trace::Selection& selection, std::size_t most_calls);
/// How the time at each site differs between two runs.
void add_changes(Page& page, Run& run);

/// Fields with these names, for a view whose script knows what they are.
inline std::vector<Field> named(std::initializer_list<const char*> names) {
    std::vector<Field> fields;
    for (const char* name : names)
        fields.push_back({name});
    return fields;
}

/// A sum stays unknown until something known is added.
inline void add_to(Value& sum, const Value& more) {
    if (!known(sum))
        sum = more;
    else if (known(more))
        sum = number(sum) + number(more);
}

/// How many of `count` things must share a block, for there to be at most `blocks`.
inline std::int64_t block_for(std::int64_t count, std::int64_t blocks) {
    return std::max<std::int64_t>((count + blocks - 1) / blocks, 1);
}

} // namespace mpitap::html
