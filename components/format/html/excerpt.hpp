// As much of a table as a page has room for.
#pragma once

#include "largest.hpp"
#include "page.hpp"

namespace mpitap::html {

/// A table that is too long keeps the rows that weigh most. Each of them stays as it is.
class Excerpt {
public:
    Excerpt(const Sheet& sheet, std::size_t most_rows);

    /// The table's next part.
    void add(const Sheet& part);
    Exhibit finish();

private:
    Sheet empty_;
    std::optional<std::size_t> weight_;
    Largest<Sheet::Row> rows_;
};

} // namespace mpitap::html
