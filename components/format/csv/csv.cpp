// One table as RFC 4180 text, in plain numbers.
#include <mpitap/report.hpp>

#include <fmt/format.h>

#include <ostream>

namespace {

using namespace mpitap;

struct Append {
    void operator()(std::monostate /*unknown*/) const {}
    void operator()(auto plain) const { fmt::format_to(std::back_inserter(line), "{}", plain); }

    void operator()(std::string_view text) const {
        // A spreadsheet would run text that starts like a formula. Lists of numbers are harmless.
        const bool formula = text.find_first_of("=+-@\t\r") == text.find_first_not_of(' ') &&
                             text.find_first_not_of("-0123456789 ") != std::string_view::npos;
        // It may also split a line at semicolons and tabs, and a formula could start there.
        const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
        line.append(quoted ? "\"" : "").append(formula ? "'" : "");
        for (const char letter : text)
            line.append(letter == '"' ? 2 : 1, letter);
        line.append(quoted ? "\"" : "");
    }

    std::string& line;
};

void write_row(std::ostream& out, const Sheet::Row& row) {
    std::string line;
    for (const Value& value : row) {
        std::visit(Append{line}, value);
        line += &value == &row.back() ? '\n' : ',';
    }
    out << line;
}

class Csv final : public Format {
public:
    void write_table(std::ostream& out, const Sheet& sheet, Part part) override {
        Sheet::Row header;
        for (const Field& field : sheet.fields)
            header.emplace_back(std::string_view(field.name));
        if (part.first)
            write_row(out, header);
        for (const auto& row : sheet.rows)
            write_row(out, row);
    }

    void write_report(std::ostream& /*out*/, Run& run,
                      const std::vector<Section>& /*report*/) override {
        throw std::invalid_argument(fmt::format("csv holds one table; choose with --table: {}",
                                                fmt::join(run.table_names(), ", ")));
    }
};

} // namespace

MPITAP_COMPONENT(format, csv){.version = MPITAP_VERSION,
                              .description = "One table, for spreadsheets and scripts",
                              .create = mpitap::create<Csv>};
