#include "page.hpp"

#include <mpitap/wording.hpp>

#include <nlohmann/json.hpp>

#include <ostream>

namespace mpitap::html {
namespace {

using Json = nlohmann::json;

constexpr std::array styles{
#include "html_styles.def"
};
constexpr std::array scripts{
#include "html_scripts.def"
};

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
  style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="mpitap )" MPITAP_VERSION R"(">
<link rel="icon" href="data:,">
<title>mpitap</title>
)";

struct ToJson {
    Json operator()(std::monostate /*unknown*/) const { return nullptr; }
    Json operator()(bool truth) const { return truth; }
    Json operator()(double real) const { return real; }

    /// JavaScript would round a larger one.
    Json operator()(std::int64_t whole) const {
        constexpr std::int64_t exact = std::int64_t{1} << 53;
        return whole < -exact || whole > exact ? Json(std::to_string(whole)) : Json(whole);
    }

    /// A cell may list every rank of the job.
    Json operator()(std::string_view text) const {
        std::size_t kept = 600;
        if (text.size() <= kept)
            return wording::printable(text);
        for (int i = 0; i < 3 && (text[kept] & 0xc0) == 0x80; ++i)
            --kept;
        return wording::printable(text.substr(0, kept)) + "... (" +
               wording::count(text.size() - kept, "more byte") + ")";
    }
};

/// Without a `<`, no text can end the script element or start a comment in it.
void put(std::ostream& out, const Json& value) {
    const std::string dumped = value.dump(-1, ' ', false, Json::error_handler_t::replace);
    std::string_view rest = dumped;
    for (std::size_t at = 0; (at = rest.find('<')) != std::string_view::npos;
         rest.remove_prefix(at + 1))
        out << rest.substr(0, at) << "\\u003c";
    out << rest;
}

Json printable(const std::vector<std::string>& sentences) {
    Json all = Json::array();
    for (const auto& sentence : sentences)
        all.push_back(wording::printable(sentence));
    return all;
}

template <class Item>
void put_list(std::ostream& out, const std::vector<Item>& items, const auto& put_item) {
    out << '[';
    for (const Item& item : items) {
        out << (&item == items.data() ? "" : ",");
        put_item(item);
    }
    out << ']';
}

/// A row at a time, as a Json takes several times the memory of its text.
void put_sheet(std::ostream& out, const Sheet& sheet, Json about) {
    about["name"] = wording::printable(sheet.name);
    about["help"] = wording::printable(sheet.help);
    about["fields"] = Json::array();
    for (const Field& field : sheet.fields)
        about["fields"].push_back(
            {{"name", wording::printable(field.name)},
             {"numeric", field.type == Field::Type::integer || field.type == Field::Type::real},
             {"key", is_key(field.rule)},
             {"unit", wording::printable(field.unit)},
             {"help", wording::printable(field.help)}});
    out << "\n{\"about\":";
    put(out, about);
    out << ",\"rows\":";
    put_list(out, sheet.rows, [&](const Sheet::Row& row) {
        Json cells = Json::array();
        for (const Value& value : row)
            cells.push_back(std::visit(ToJson{}, value));
        put(out, cells);
    });
    out << '}';
}

void put_data(std::ostream& out, const Page& page) {
    const auto put_exhibit = [&](const Exhibit& exhibit) {
        put_sheet(out, exhibit.sheet,
                  {{"notes", printable(exhibit.notes)}, {"facts", exhibit.facts}});
    };
    out << R"({"origin":")" << page.origin << R"(","sections":)";
    put_list(out, page.sections, [&](const Section& section) {
        put_sheet(out, section.sheet,
                  {{"title", wording::printable(section.title)},
                   {"sentences", printable(section.sentences)}});
    });
    out << ",\"views\":";
    put_list(out, page.views, put_exhibit);
    out << ",\"tables\":";
    put_list(out, page.tables, put_exhibit);
    out << '}';
}

} // namespace

void write(std::ostream& out, const Page& page) {
    out << head << "<style>";
    for (const char* style : styles)
        out << style;
    out << "</style>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n"
        << R"(<script type="application/json" id="data">)";
    put_data(out, page);
    out << "</script>\n<script type=\"module\">";
    for (const char* script : scripts)
        out << script;
    out << "</script>\n</body>\n</html>\n";
}

} // namespace mpitap::html
