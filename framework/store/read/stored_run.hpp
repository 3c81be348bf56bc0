// A job's run directory, read: finished, killed or still running.
#pragma once

#include "framework/store/read/log/stored_trace.hpp"
#include "framework/store/read/tables.hpp"

namespace mpitap::store {

class StoredRun final : public Tables {
public:
    /// Throws std::exception if it is no run. A rank that cannot be read becomes a note.
    explicit StoredRun(const Directory& directory);
    /// One rank alone, and nothing is saved.
    StoredRun(const Directory& directory, const std::filesystem::path& rank_file);

    Origin origin() const override { return Origin::job; }
    StoredTrace* trace() override { return trace_.get(); }
    bool empty() const override { return ranks_.empty(); }

    /// Starts the trace's clocks from a file of `mpitap clocksync`.
    void use_clock_file(const std::filesystem::path& path);

private:
    /// One way in which ranks declared a table.
    struct Declaration {
        std::vector<Sheet> sheets; ///< As sheets_of() gives them.
        std::string meaning;       ///< A digest of what realms are told apart by.
    };
    struct Declared {
        const Declaration* as;
        const RankFile::Rows* rows;
    };
    /// The `index`th sheet of a declaration.
    struct Version {
        const Declaration* of;
        std::size_t index;
    };

    void read_ranks(const Directory& directory);
    void add_tables(const std::filesystem::path& saved_sites);
    void add_trace();
    void note_missing_ranks();
    void add_stored_tables();
    void add_stored_table(const std::vector<Version>& versions);
    void add_run_tables();
    void name_realms();
    void note_clashes(const Sheet& sheet);
    void fill_realms(Sheet& sheet);
    Decoder decoder(const Rank& rank) { return {*this, rank, *sites_, origin_ns_}; }

    std::vector<Rank> ranks_;
    std::unique_ptr<SiteNames> sites_;
    std::unique_ptr<StoredTrace> trace_;
    std::int64_t origin_ns_ = std::numeric_limits<std::int64_t>::max();
    std::unordered_map<const Schema*, Declaration> declarations_;
    std::vector<std::vector<Declared>> declared_; ///< By each of `ranks_`.
};

/// The tables that the reader makes, rather than any component, without rows.
std::vector<Sheet> run_sheets();

} // namespace mpitap::store
