// A run directory, read: finished, killed or still running.
#pragma once

#include "framework/store/read/log/stored_trace.hpp"

#include <functional>
#include <unordered_set>

namespace mpitap::store {

class StoredRun final : public Run {
public:
    /// Throws std::exception if it is no run. A rank that cannot be read becomes a note.
    explicit StoredRun(const Directory& directory);
    /// One rank alone, and nothing is saved.
    StoredRun(const Directory& directory, const std::filesystem::path& rank_file);

    Origin origin() const override { return Origin::job; }
    std::vector<std::string> table_names() override;
    const Sheet* table(std::string_view name) override;
    bool read_in_parts(std::string_view name,
                       const std::function<void(const Sheet&, Part)>& visit) override;
    StoredTrace* trace() override { return trace_.get(); }
    Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) override;
    std::string_view keep(std::string_view text) override;

    /// Adds a table whose rows are worked out when it is first asked for.
    void add_table(Sheet empty, std::function<void(Sheet&)> fill);

    /// Called with each table once its rows are read.
    void amend_with(std::function<void(Sheet&)> amend) { amend_ = std::move(amend); }

    /// Starts the trace's clocks from a file of `mpitap clocksync`.
    void use_clock_file(const std::filesystem::path& path);

    bool empty() const { return ranks_.empty(); }
    /// What is missing from the run, and why.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    struct Lazy {
        Sheet sheet;
        std::function<void(Sheet&)> fill;
    };

    void read_ranks(const Directory& directory);
    void add_tables(const std::filesystem::path& saved_sites);
    void add_trace();
    void note_missing_ranks();
    void add_stored_tables();
    void fill_stored(Sheet& sheet, const Schema& schema, std::size_t index);
    void add_run_tables();
    Decoder decoder(const Rank& rank) { return {*this, rank, *sites_, origin_ns_}; }

    std::vector<Rank> ranks_;
    std::unique_ptr<SiteNames> sites_;
    std::unique_ptr<StoredTrace> trace_;
    std::int64_t origin_ns_ = std::numeric_limits<std::int64_t>::max();
    std::map<std::string, Lazy, std::less<>> tables_;
    std::function<void(Sheet&)> amend_ = [](Sheet&) {};
    std::unordered_set<std::string> kept_;
    std::vector<std::string> notes_;
};

/// The tables that come from every rank's header and sites, without rows.
std::vector<Sheet> run_sheets();

} // namespace mpitap::store
