// mpitap report
#include "framework/cli/report.hpp"

#include "framework/cli/arrangement.hpp"
#include "framework/cli/command.hpp"
#include "framework/cli/narrowed_run.hpp"
#include "framework/cli/output.hpp"

#include <set>

namespace mpitap::cli {
namespace {

Sheet list_tables(Run& run) {
    Sheet list{.fields = {{"table"}, {"rows", Field::Type::integer}, {"content"}}};
    for (const auto& name : run.table_names())
        run.read_in_parts(name, [&, rows = std::int64_t{0}](const Sheet& sheet, Part part) mutable {
            rows += std::ssize(sheet.rows);
            if (part.last)
                list.rows.push_back({run.keep(sheet.name), rows, run.keep(sheet.help)});
        });
    return list;
}

bool arranges(const ReportOptions& options) {
    return !options.group_by.empty() || !options.sort_by.empty() || options.top > 0;
}

[[noreturn]] void nothing_matches(const RowFilter& filter, const Sheet& sheet,
                                  const ReportOptions& options) {
    std::string hint;
    for (const auto& [name, patterns] :
         {std::pair("function", &options.functions), std::pair("site", &options.sites)})
        if (const auto column = sheet.find(name); column && !patterns->empty() && hint.empty()) {
            std::set<std::string> names;
            for (const auto& row : sheet.rows)
                names.emplace(text(row[*column]));
            if (!names.contains(patterns->front()))
                hint = params::suggestion(patterns->front(), {names.begin(), names.end()});
        }
    throw std::runtime_error("no row of " + sheet.name + " matches " + filter.description() + hint);
}

void write_table(std::ostream& out, Format& format, Reader& reader, RowFilter& filter,
                 const ReportOptions& options) {
    Arrangement arrangement(reader.run(), options);
    const PartVisitor write = without_empty_parts([&](const Sheet& sheet, Part part) {
        if (arranges(options))
            arrangement.add(sheet);
        else
            format.write_table(out, sheet, part);
    });
    std::size_t matches = 0;
    reader.read_table(options.table, [&](const Sheet& sheet, Part part) {
        if (filter.chooses_all())
            return write(sheet, part);
        if (const auto option = filter.unfit_option(sheet))
            throw std::invalid_argument(std::string(*option) + ": " + sheet.name +
                                        " has no such column");
        const Sheet chosen = filter.apply_to_both_ends(sheet);
        if ((matches += chosen.rows.size()) == 0 && part.last)
            nothing_matches(filter, sheet, options);
        write(chosen, part);
    });
    if (arranges(options))
        format.write_table(out, arrangement.finish(), {});
    reader.say_notes();
}

void write_summary(std::ostream& out, Format& format, Reader& reader, RowFilter& filter,
                   const ReportOptions& options) {
    Run& run = reader.run();
    if (filter.chooses_all())
        return format.write_report(out, run, reader.summary());
    NarrowedRun narrowed(run, filter);
    for (const char* name : {"run.ranks", filter.chooses_calls() ? "timing.calls" : "run.ranks"})
        if (run.table(name) == nullptr)
            throw std::runtime_error(filter.description() + ": the run has no table " + name);
        else if (narrowed.table(name)->rows.empty())
            nothing_matches(filter, *run.table(name), options);
    auto sections = reader.summary(narrowed);
    if (!sections.empty())
        sections.front().sentences.push_back("Narrowed by " + filter.description() + ".");
    format.write_report(out, narrowed, sections);
}

void write(std::ostream& out, Format& format, Reader& reader, RowFilter& filter,
           const ReportOptions& options) {
    if (options.list)
        format.write_table(out, list_tables(reader.run()), {});
    else if (options.table.empty())
        write_summary(out, format, reader, filter, options);
    else
        write_table(out, format, reader, filter, options);
}

/// The summary has its own groups, and takes its order and its length as parameters.
ReportOptions completed(ReportOptions options) {
    if (options.table.empty() && !options.group_by.empty())
        options.table = "timing.calls";
    if (!options.table.empty())
        return options;
    if (options.sort_by.size() > 1)
        throw std::invalid_argument(
            "--sort: the summary goes by one column; for more, name a --table");
    if (!options.sort_by.empty())
        options.settings.values.emplace_back("analysis_summary_sort", options.sort_by.front());
    if (options.top > 0)
        options.settings.values.emplace_back("analysis_summary_rows", std::to_string(options.top));
    return options;
}

} // namespace

void write_unfiltered(std::ostream& out, Format& format, Reader& reader, const std::string& table) {
    ReportOptions options;
    options.table = table;
    RowFilter all(options);
    write(out, format, reader, all, options);
}

int report(const ReportOptions& given) {
    RowFilter filter(given);
    if (given.list && (arranges(given) || !filter.chooses_all()))
        throw std::invalid_argument("--list names whole tables; to filter one, use --table");
    const ReportOptions options = completed(given);
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.directory);
    // Never freed: the process is about to end, and freeing many ranks takes a tenth of its time.
    static Reader& reader = *new Reader(configuration, directory, options.clocks);
    reader.require_records();
    Output output(options.output, directory);
    write(output.stream(), *format, reader, filter, options);
    output.finish();
    return 0;
}

} // namespace mpitap::cli
