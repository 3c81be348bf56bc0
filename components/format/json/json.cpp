// A table as an array of objects; a report as its sections and every table.
#include <mpitap/report.hpp>

#include <nlohmann/json.hpp>

#include <ostream>

namespace {

using namespace mpitap;
using Json = nlohmann::ordered_json;

struct ToJson {
    Json operator()(std::monostate /*unknown*/) const { return nullptr; }
    Json operator()(auto value) const { return value; }
};

/// Names from the program need not be UTF-8.
std::string dump(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A row to a line, so that memory does not grow with the table.
void write_rows(std::ostream& out, const Sheet& sheet, Part part = {}) {
    out << (part.first ? "[" : "");
    for (const auto& row : sheet.rows) {
        Json object = Json::object();
        for (std::size_t i = 0; i < row.size(); ++i)
            object[sheet.fields[i].name] = std::visit(ToJson{}, row[i]);
        out << (part.first && &row == sheet.rows.data() ? "\n" : ",\n") << dump(object);
    }
    if (part.last)
        out << (sheet.rows.empty() ? "]" : "\n]");
}

class JsonFormat final : public Format {
public:
    void write_table(std::ostream& out, const Sheet& sheet, Part part) override {
        write_rows(out, sheet, part);
        out << (part.last ? "\n" : "");
    }

    void write_report(std::ostream& out, Run& run, const std::vector<Section>& report) override {
        out << "{\"summary\":[";
        for (const Section& section : report) {
            out << (&section == report.data() ? "\n" : ",\n")
                << "{\"title\":" << dump(section.title)
                << ",\"sentences\":" << dump(section.sentences) << ",\"rows\":";
            write_rows(out, section.sheet);
            out << '}';
        }
        out << "\n],\"tables\":{";
        const auto names = run.table_names();
        for (const auto& name : names) {
            out << (&name == names.data() ? "\n" : ",\n") << dump(name) << ':';
            run.read_in_parts(name,
                              [&](const Sheet& sheet, Part part) { write_rows(out, sheet, part); });
        }
        out << "\n}}\n";
    }
};

} // namespace

MPITAP_COMPONENT(format, json){.version = MPITAP_VERSION,
                               .description = "One table or the whole run, for programs",
                               .create = mpitap::create<JsonFormat>};
