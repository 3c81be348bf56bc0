// mpitap report
#include "framework/cli/command.hpp"
#include "framework/cli/reader.hpp"

#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

namespace mpitap::cli {
namespace {

namespace fs = std::filesystem;

Sheet list_tables(Run& run) {
    Sheet list{.fields = {{"table"}, {"rows", Field::Type::integer}, {"content"}}};
    for (const auto& name : run.table_names()) {
        const Sheet& sheet = *run.table(name);
        list.rows.push_back(
            {std::string_view(sheet.name), std::ssize(sheet.rows), std::string_view(sheet.help)});
    }
    return list;
}

void write(std::ostream& out, Format& format, Reader& reader, const ReportOptions& options) {
    if (options.list)
        return format.write_table(out, list_tables(reader.run()));
    if (options.table.empty())
        return format.write_report(out, reader.run(), reader.summary());
    format.write_table(out, reader.table(options.table));
    for (const auto& note : reader.run().notes())
        say(note);
}

void write_file(const fs::path& path, const store::Directory& run, std::string_view content) {
    if (run.owns(path))
        throw std::invalid_argument(path.string() + " is part of the run; write somewhere else");
    std::ofstream file(path, std::ios::binary);
    file << content;
    file.close();
    if (!file)
        throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
}

} // namespace

int report(const ReportOptions& options) {
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.directory);
    Reader reader(configuration, directory);
    if (reader.run().empty())
        throw std::runtime_error(options.directory + " holds no records: " +
                                 (reader.run().notes().empty()
                                      ? "no process has started MPI"
                                      : params::join(reader.run().notes(), "; ")));
    if (options.output.empty()) {
        write(std::cout, *format, reader, options);
    } else {
        // Whole first, so that a failure leaves an existing file as it was.
        std::ostringstream content;
        write(content, *format, reader, options);
        write_file(options.output, directory, content.view());
    }
    return 0;
}

} // namespace mpitap::cli
