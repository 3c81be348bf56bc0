// A run directory, read: finished, killed or still running.
#pragma once

#include "framework/store/read/decode.hpp"

#include <functional>
#include <unordered_set>

namespace mpitap::store {

class StoredRun final : public Run {
public:
    /// Throws std::exception if it is no run. A rank that cannot be read becomes a note.
    explicit StoredRun(const Directory& directory);

    std::vector<std::string> table_names() override;
    const Sheet* table(std::string_view name) override;
    Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) override;
    std::string_view keep(std::string_view text) override;

    /// Adds a table whose rows are worked out when it is first asked for.
    void add_table(Sheet empty, std::function<void(Sheet&)> fill);

    /// Called with each table once its rows are read.
    void amend_with(std::function<void(Sheet&)> amend) { amend_ = std::move(amend); }

    bool empty() const { return ranks_.empty(); }
    /// What is missing from the run, and why.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    struct Lazy {
        Sheet sheet;
        std::function<void(Sheet&)> fill;
    };

    void read_ranks(const Directory& directory);
    void note_missing_ranks();
    void add_stored_tables();
    void fill_stored(Sheet& sheet, const Schema& schema, std::size_t index);
    void add_run_tables();
    Decoder decoder(const Rank& rank) { return {*this, rank, *sites_, origin_ns_}; }

    std::vector<Rank> ranks_;
    std::unique_ptr<SiteNames> sites_;
    std::int64_t origin_ns_ = std::numeric_limits<std::int64_t>::max();
    std::map<std::string, Lazy, std::less<>> tables_;
    std::function<void(Sheet&)> amend_ = [](Sheet&) {};
    std::unordered_set<std::string> kept_;
    std::vector<std::string> notes_;
};

/// The tables that come from every rank's header and sites, without rows.
std::vector<Sheet> run_sheets();

} // namespace mpitap::store
