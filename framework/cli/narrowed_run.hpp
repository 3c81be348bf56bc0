// A run as the report's filters leave it.
#pragma once

#include "framework/cli/row_filter.hpp"

#include <map>

namespace mpitap::cli {

class NarrowedRun final : public Run {
public:
    NarrowedRun(Run& run, RowFilter& filter) : run_(run), filter_(filter) {}

    Origin origin() const override { return run_.origin(); }
    Run& whole() override { return run_; }
    std::vector<std::string> table_names() override { return run_.table_names(); }
    trace::Trace* trace() override { return run_.trace(); }
    std::string_view keep(std::string_view text) override { return run_.keep(text); }
    Sheet group(const Sheet& sheet, const std::vector<std::string>& keys) override {
        return run_.group(sheet, keys);
    }

    const Sheet* table(std::string_view name) override {
        if (const auto found = tables_.find(name); found != tables_.end())
            return &found->second;
        const Sheet* all = run_.table(name);
        return all != nullptr ? &tables_.emplace(name, narrow(*all)).first->second : nullptr;
    }

    bool read_in_parts(std::string_view name, const PartVisitor& visit) override {
        const PartVisitor show = without_empty_parts(visit);
        return run_.read_in_parts(name,
                                  [&](const Sheet& all, Part part) { show(narrow(all), part); });
    }

private:
    /// The run.* tables say what the figures rest on, so they lose only ranks. Figures of a rank
    /// that do not tell which calls they are of are not of the chosen ones.
    Sheet narrow(const Sheet& sheet) {
        if (sheet.name.starts_with("run."))
            return filter_.apply_ranks(sheet);
        if (filter_.unfit_option(sheet) && sheet.find("rank"))
            return {sheet.name, sheet.help, sheet.fields};
        return filter_.apply(sheet);
    }

    Run& run_;
    RowFilter& filter_;
    std::map<std::string, Sheet, std::less<>> tables_;
};

} // namespace mpitap::cli
