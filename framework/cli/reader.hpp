// A run with the selected analyses applied to it.
#pragma once

#include "framework/mca/configuration.hpp"
#include "framework/store/read/algebra/operand.hpp"
#include "framework/store/read/stored_run.hpp"

namespace mpitap::cli {

class Reader {
public:
    /// `clocks` is a file of `mpitap clocksync`, or empty.
    Reader(mca::Configuration& configuration, const store::Directory& directory,
           const std::string& clocks = {});

    /// `name` is for messages.
    Reader(mca::Configuration& configuration, std::string name, std::shared_ptr<store::Tables> run);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    store::Tables& run() { return *run_; }

    /// Throws std::runtime_error, saying why, if no rank can be read.
    void require_records() const;
    /// Throws std::runtime_error, naming the tables that there are.
    void read_table(const std::string& name, const std::function<void(const Sheet&, Part)>& visit);

    /// On stderr, where a table or a trace has no place for them.
    void say_notes() const;

    /// Every analysis's sections, then the run's notes.
    std::vector<Section> summary() { return summary(run()); }
    /// The same of `view`, which is this run or a part of it.
    std::vector<Section> summary(Run& view);
    /// None if that analysis is not selected.
    std::vector<Section> sections_of(std::string_view analysis);

private:
    std::vector<Section> summarize(const std::string& name, Analysis& analysis, Run& view);

    std::string path_;
    std::shared_ptr<store::Tables> run_;
    std::vector<std::pair<std::string, std::unique_ptr<Analysis>>> analyses_;
};

/// A run with its analyses' tables, for a mean or a difference. Throws if it holds no records.
store::algebra::Operand read_operand(mca::Configuration& configuration,
                                     const std::string& directory);

/// The empty sheets that one of `entry`'s tables reads as.
std::vector<Sheet> sheets_of(const mca::Entry& entry, const Table& table);

std::unique_ptr<Format> selected_format(mca::Configuration& configuration);

} // namespace mpitap::cli
