// Tables of buckets, summed over the ranks.
#pragma once

#include "page.hpp"

#include <unordered_map>

namespace mpitap::html {

/// Takes a table part by part, as it has many rows for each rank.
class Buckets {
public:
    /// Nothing if `columns` are not those of buckets.
    static std::optional<Buckets> of(const Sheet& columns);

    void add(const Sheet& part);
    /// Has the table's columns for `function`, `site` and meanings, its two bounds and `count`.
    Sheet sums() const;

private:
    struct Hash {
        std::size_t operator()(const Sheet::Row& key) const;
    };

    Sheet columns_;
    std::vector<std::size_t> keys_;
    std::size_t count_ = 0;
    std::unordered_map<Sheet::Row, Value, Hash> sums_;
};

/// A chart of Buckets::sums(), over all sites.
void add_histogram(Page& page, const Sheet& sums);

} // namespace mpitap::html
