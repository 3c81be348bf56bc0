// The rows that --ranks, --function and --site choose.
#pragma once

#include "framework/cli/command.hpp"

#include <mpitap/report.hpp>

#include <unordered_map>
#include <utility>

namespace mpitap::cli {

class RowFilter {
public:
    /// Throws params::Error if an option's value is malformed.
    explicit RowFilter(const ReportOptions& options);

    bool chooses_all() const { return description_.empty(); }
    bool chooses_calls() const { return !functions_.empty() || !sites_.empty(); }
    /// "--ranks 0-3 --site halo.c:*"
    const std::string& description() const { return description_; }

    /// The option for which `sheet` has no column, if any.
    std::optional<std::string_view> unfit_option(const Sheet& sheet) const;

    /// The chosen rows. Options for which it has no column are passed over.
    Sheet apply(const Sheet& sheet);
    Sheet apply_ranks(const Sheet& sheet);
    /// As apply(), with the other ranks' rows about the chosen ones, which a summary must not add.
    Sheet apply_to_both_ends(const Sheet& sheet);

private:
    /// Remembers its answers, as a table has far more rows than names.
    class Patterns {
    public:
        explicit Patterns(Parameters::List words) : words_(std::move(words)) {}
        bool empty() const { return words_.empty(); }
        bool choose(std::string_view name);

    private:
        Parameters::List words_;
        std::unordered_map<std::string_view, bool> answers_;
    };

    Sheet choose_calls(const Sheet& sheet, const std::vector<std::size_t>& ranks);
    Sheet choose(const Sheet& sheet, const std::vector<std::size_t>& ranks,
                 std::optional<std::size_t> function, std::optional<std::size_t> site);

    RankSet ranks_;
    Patterns functions_, sites_;
    std::string description_;
};

using PartVisitor = std::function<void(const Sheet&, Part)>;

/// Leaves out the parts that a filter has emptied, as a format takes the first to have rows.
inline PartVisitor without_empty_parts(PartVisitor visit) {
    return [visit = std::move(visit), first = true](const Sheet& sheet, Part part) mutable {
        if (!sheet.rows.empty() || part.last)
            visit(sheet, {std::exchange(first, false), part.last});
    };
}

} // namespace mpitap::cli
