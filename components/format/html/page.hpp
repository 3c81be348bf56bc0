// What a page holds, and writing it. The scripts in page/ draw it in the browser.
#pragma once

#include <mpitap/report.hpp>

#include <map>

namespace mpitap::html {

/// A table of bounded size.
struct Exhibit {
    Sheet sheet{};
    std::vector<std::string> notes{}; ///< For the reader: what was left out or merged.
    std::map<std::string, std::int64_t> facts{};
};

struct Page {
    std::string_view origin{}; ///< job, mean, difference, or table for one table alone.
    std::vector<Section> sections{};
    std::vector<Exhibit> views{};  ///< Made for the charts, whose scripts know them by name.
    std::vector<Exhibit> tables{}; ///< The run's own.
};

void write(std::ostream& out, const Page& page);

} // namespace mpitap::html
