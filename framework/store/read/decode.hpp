// From stored rows to plain values.
#pragma once

#include "framework/store/read/rank.hpp"
#include "framework/store/read/site_names.hpp"

#include <mpitap/report.hpp>

namespace mpitap::store {

/// How a column reads.
Field field_of(const Column& column);

/// The empty sheets that a stored table reads as: itself, then one for each histogram.
std::vector<Sheet> sheets_of(std::string_view name, std::string_view help,
                             std::span<const Column> columns);

/// Decodes one rank's cells.
class Decoder {
public:
    /// `origin_ns` is the wall-clock time of the job's first event.
    Decoder(Run& run, const Rank& rank, const SiteNames& sites, std::int64_t origin_ns)
        : run_(run), rank_(rank), file_(rank.file()), sites_(sites), origin_ns_(origin_ns) {}

    /// Adds the rows of the `index`th of the table's sheets.
    void add_rows(const RankFile::Rows& table, std::size_t index,
                  std::vector<Sheet::Row>& rows) const;

    Value text(Text id) const;
    Value site(SiteId id) const;
    Value function(SiteId id) const;
    Value instant(std::int64_t ticks) const;
    Value label(Label id) const;
    Value cell(const Column& column, const char* row, const Schema& schema) const;

private:
    Value printed(const char* cell) const;
    Value numbers(Numbers list) const;
    void add_buckets(const Column& histogram, const char* row, const Sheet::Row& keys,
                     std::vector<Sheet::Row>& rows) const;

    Run& run_;
    const Rank& rank_;
    const RankFile& file_;
    const SiteNames& sites_;
    std::int64_t origin_ns_;
};

} // namespace mpitap::store
