// A table as --group-by, --sort and --top arrange it.
#pragma once

#include "framework/cli/command.hpp"

#include <mpitap/report.hpp>

namespace mpitap::cli {

/// Takes a table in parts, and holds no more of it than the result needs.
class Arrangement {
public:
    Arrangement(Run& run, const ReportOptions& options) : run_(run), options_(options) {}

    /// Throws std::invalid_argument if an option names a column that is not there.
    void add(Sheet part);
    Sheet finish();

private:
    void prepare_to_group(Sheet& part) const;
    void compact();
    void sort_and_cut();

    Run& run_;
    const ReportOptions& options_;
    Sheet sheet_;
    std::size_t compact_at_ = 0;
};

} // namespace mpitap::cli
