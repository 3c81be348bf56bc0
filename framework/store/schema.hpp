// A table's declaration as it is stored beside the rows.
#pragma once

#include <mpitap/table.hpp>

#include <string>
#include <vector>

namespace mpitap::store {

std::string encode(const Table& table);

/// A decoded declaration. Its text points into what was decoded.
struct Schema {
    /// Throws std::runtime_error if it is damaged.
    explicit Schema(std::string_view bytes);

    std::string_view name;
    std::string_view help;
    std::string_view vacant_if_zero;
    std::vector<Column> columns;
    std::size_t row_size = 0; ///< The least that holds every column.
};

} // namespace mpitap::store
