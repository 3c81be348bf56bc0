// Bringing together tables of one name whose columns may differ.
#pragma once

#include <mpitap/report.hpp>

namespace mpitap::store {

/// Columns are the same where name, type, unit and rule agree. Those that share only the name
/// clash, and are kept apart as `name:what-differs`.
class Columns {
public:
    explicit Columns(std::span<const Sheet* const> versions);

    /// With every column, and no rows.
    const Sheet& sheet() const { return sheet_; }
    /// One sentence for each name that clashes.
    const std::vector<std::string>& clashes() const { return clashes_; }

    /// For each column of the `version`th, where it is in sheet().
    const std::vector<std::size_t>& places(std::size_t version) const { return places_[version]; }
    /// Whether that version has all the columns, in order.
    bool is_whole(std::size_t version) const { return is_whole_[version]; }
    /// Makes a row of that version one of sheet(), unknown in the columns that it lacked.
    void widen(std::size_t version, Sheet::Row& row) const;

private:
    void rename_clashes();

    Sheet sheet_;
    std::vector<std::vector<std::size_t>> places_;
    std::vector<bool> is_whole_;
    std::vector<std::string> clashes_;
};

/// The words that `mpitap info` uses.
std::string_view name_of(Field::Type type);
std::string_view name_of(Rule rule);

} // namespace mpitap::store
