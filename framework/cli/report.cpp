// mpitap report
#include "framework/cli/command.hpp"
#include "framework/cli/output.hpp"
#include "framework/cli/reader.hpp"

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

void write(std::ostream& out, Format& format, Reader& reader, const ReportOptions& options) {
    if (options.list)
        return format.write_table(out, list_tables(reader.run()), {});
    if (options.table.empty())
        return format.write_report(out, reader.run(), reader.summary());
    reader.read_table(options.table,
                      [&](const Sheet& sheet, Part part) { format.write_table(out, sheet, part); });
    for (const auto& note : reader.run().notes())
        say(note);
}

} // namespace

int report(const ReportOptions& options) {
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.directory);
    Reader reader(configuration, directory, options.clocks);
    reader.require_records();
    Output output(options.output, directory);
    write(output.stream(), *format, reader, options);
    output.finish();
    return 0;
}

} // namespace mpitap::cli
