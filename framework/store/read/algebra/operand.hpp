// One run that goes into a mean or a difference.
#pragma once

#include "framework/store/read/tables.hpp"

#include <set>

namespace mpitap::store::algebra {

/// A table's declaration does not say what its numbers are of, so moments are told by name.
inline bool is_moment(const Field& field) {
    return field.name == "at" || field.name.ends_with("_at");
}

/// Its tables hold only what can recur in another run: rows that differ just by a moment or a
/// process id are combined, and a process's passing state is left out.
struct Operand {
    std::vector<std::string> table_names() const;
    /// Without rows. Nothing if there is no such table.
    std::optional<Sheet> columns(std::string_view table) const;
    /// Whether those are the run's own. This and the next throw if there is no such table.
    bool keeps_columns_of(std::string_view table) const;
    /// Combined, and in the order of the keys. It is the run's own sheet if that is so already.
    std::shared_ptr<const Sheet> table(std::string_view table) const;
    /// Where a missing row of `table` means zero, rather than that nothing was recorded.
    std::set<std::int64_t> ranks_with(std::string_view table) const;
    /// How many of the job's ranks have no record.
    std::int64_t missing_ranks() const;

    std::string name; ///< As the user gave it.
    std::shared_ptr<Tables> run;
};

} // namespace mpitap::store::algebra
