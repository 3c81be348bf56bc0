#include "framework/cli/reader.hpp"

#include "framework/cli/command.hpp"
#include "framework/store/read/algebra/saved.hpp"

namespace mpitap::cli {

std::vector<Sheet> sheets_of(const mca::Entry& entry, const Table& table) {
    auto sheets = store::sheets_of(table.name, table.help, table.columns);
    // An analysis declares its own `rank`, if it has one.
    if (entry.framework == "analysis")
        sheets.front().fields.erase(sheets.front().fields.begin());
    return sheets;
}

std::unique_ptr<Format> selected_format(mca::Configuration& configuration) {
    return configuration.create<Format>(*configuration.selected("format").front());
}

static std::shared_ptr<store::Tables> open_run(const store::Directory& directory,
                                               const std::string& clocks) {
    if (auto saved = store::algebra::open_saved(directory)) {
        if (!clocks.empty())
            throw std::runtime_error("--clocks is for a job's own run, with an event log");
        return saved;
    }
    auto job = std::make_shared<store::StoredRun>(directory);
    if (!clocks.empty())
        job->use_clock_file(clocks);
    return job;
}

Reader::Reader(mca::Configuration& configuration, const store::Directory& directory,
               const std::string& clocks)
    : Reader(configuration, directory.path(), open_run(directory, clocks)) {}

Reader::Reader(mca::Configuration& configuration, std::string name,
               std::shared_ptr<store::Tables> run)
    : path_(std::move(name)), run_(std::move(run)) {
    for (const mca::Entry* entry : configuration.selected("analysis")) {
        auto created = configuration.create<Analysis>(*entry);
        if (!created->reads(run_->origin()) || !created->applies_to(*run_))
            continue;
        Analysis& analysis = *analyses_.emplace_back(entry->name, std::move(created)).second;
        if (run_->origin() == Run::Origin::job)
            for (const Table* table : entry->descriptor->tables)
                run_->add_table(sheets_of(*entry, *table).front(),
                                [this, &analysis](Sheet& sheet) { analysis.derive(*run_, sheet); });
    }
    if (run_->origin() == Run::Origin::job)
        run_->amend_with([this](Sheet& sheet) {
            for (const auto& [entry, analysis] : analyses_)
                analysis->amend(*run_, sheet);
        });
}

store::algebra::Operand read_operand(mca::Configuration& configuration,
                                     const std::string& directory) {
    const auto reader = std::make_shared<Reader>(configuration, store::Directory(directory));
    reader->require_records();
    return {directory, {reader, &reader->run()}};
}

void Reader::require_records() const {
    if (run_->empty())
        throw std::runtime_error(path_ + " holds no records: " +
                                 (run_->notes().empty() ? "no process has started MPI"
                                                        : params::join(run_->notes(), "; ")));
}

void Reader::read_table(const std::string& name,
                        const std::function<void(const Sheet&, Part)>& visit) {
    if (run_->read_in_parts(name, visit))
        return;
    if (run_->origin() == Run::Origin::job && run_->trace() == nullptr &&
        (name.starts_with("eventlog.") || name.starts_with("matching.") ||
         name.starts_with("waits.")))
        throw std::runtime_error(
            "the run has no table " + params::quote(name) +
            ", which needs an event log; record one with 'mpitap run --trace'");
    const auto names = run_->table_names();
    throw std::runtime_error("the run has no table " + params::quote(name) + " (it has: " +
                             params::join(names) + ")" + params::suggestion(name, names));
}

void Reader::say_notes() const {
    for (const auto& note : run_->notes())
        say(note);
}

/// A damaged or unusual table must not cost the rest of the report.
std::vector<Section> Reader::summarize(const std::string& name, Analysis& analysis, Run& view) {
    try {
        return analysis.summarize(view);
    } catch (const std::exception& error) {
        run_->add_note("the " + name + " analysis failed: " + error.what(), store::Lack::nothing);
        return {};
    }
}

std::vector<Section> Reader::sections_of(std::string_view analysis) {
    for (const auto& [name, selected] : analyses_)
        if (name == analysis)
            return summarize(name, *selected, *run_);
    return {};
}

std::vector<Section> Reader::summary(Run& view) {
    constexpr std::size_t most_notes = 5;
    std::vector<Section> report;
    for (const auto& [name, analysis] : analyses_)
        for (auto& section : summarize(name, *analysis, view)) {
            if (report.empty() || report.back().title != section.title)
                report.push_back(std::move(section));
            else
                for (auto& sentence : section.sentences)
                    report.back().sentences.push_back(std::move(sentence));
        }
    if (auto notes = run_->notes(); !notes.empty()) {
        if (notes.size() > most_notes) {
            notes.resize(most_notes);
            notes.emplace_back("more are in the table run.notes");
        }
        report.push_back({"Notes", std::move(notes)});
    }
    return report;
}

} // namespace mpitap::cli
