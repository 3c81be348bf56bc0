// What every kind of run has: tables that are worked out when first asked for, and notes.
#pragma once

#include <mpitap/coverage.hpp>

#include <map>
#include <mutex>
#include <unordered_set>

namespace mpitap::store {

using coverage::Lack;

class Tables : public Run {
public:
    std::vector<std::string> table_names() override;
    const Sheet* table(std::string_view name) override;
    bool read_in_parts(std::string_view name,
                       const std::function<void(const Sheet&, Part)>& visit) override;
    trace::Trace* trace() override { return nullptr; }
    Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) override;
    /// Any thread may call it.
    std::string_view keep(std::string_view text) override;

    /// Perhaps without its rows, which are not worked out for this. Null if there is no such table.
    const Sheet* columns(std::string_view name) const;

    /// The first table of a name stands. With no `fill`, `sheet` has its rows already.
    void add_table(Sheet sheet, std::function<void(Sheet&)> fill = {});
    /// Called with each table once its rows are read.
    void amend_with(std::function<void(Sheet&)> amend) { amend_ = std::move(amend); }

    /// True if no rank can be read.
    virtual bool empty() const { return false; }
    /// What is missing from the run, and why.
    const std::vector<std::string>& notes() const { return notes_; }
    /// Passes over a sentence that is there already.
    void add_note(std::string sentence, Lack lack = Lack::figures);
    /// For one of notes().
    Lack lack_of(const std::string& note) const { return noted_.at(note); }

    /// run.notes, without rows.
    static Sheet notes_sheet();

protected:
    Tables();

private:
    struct Lazy {
        Sheet sheet;
        std::function<void(Sheet&)> fill;
    };

    std::map<std::string, Lazy, std::less<>> tables_;
    std::function<void(Sheet&)> amend_ = [](Sheet&) {};
    std::mutex kept_mutex_;
    std::unordered_set<std::string> kept_;
    std::vector<std::string> notes_;
    std::map<std::string, Lack> noted_;
};

} // namespace mpitap::store
