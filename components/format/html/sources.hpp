// Where each site is in the program's source.
#pragma once

#include "views.hpp"

#include <mpitap/wording.hpp>

namespace mpitap::html {

class Sources {
public:
    explicit Sources(Run& run) : run_(run) {
        for (const Record& site : run.records("run.sites"))
            sites_.emplace(site["site"], site);
        const Sheet* sheet = run.table("run.sites");
        has_text_ = sheet != nullptr && sheet->find("source");
    }

    static void add_fields(Sheet& sheet) {
        for (Field& field : named({"site", "brief", "source", "caller", "file", "line"}))
            sheet.fields.push_back(std::move(field));
    }

    void add_cells(Sheet::Row& row, const Value& site) const {
        const auto found = sites_.find(site);
        const auto cell = [&](std::string_view column) {
            return found != sites_.end() ? found->second[column] : Value();
        };
        row.insert(row.end(),
                   {site, known(site) ? Value(run_.keep(wording::brief_site(text(site)))) : Value(),
                    has_text_ ? cell("source") : Value(), cell("caller"),
                    known(cell("file")) ? cell("file") : cell("object"), cell("line")});
    }

private:
    Run& run_;
    std::map<Value, Record> sites_;
    bool has_text_;
};

} // namespace mpitap::html
