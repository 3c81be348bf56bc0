// A page of plain text in sections, and its forms as a man page and in Markdown.
#pragma once

#include "params/words.hpp"

#include <variant>

namespace mpitap::cli::manual {

struct Paragraph {
    std::string text;
};

struct Code {
    params::Words lines;
    bool runnable = false;
};

/// Each row has a term, any number of short facts, and an explanation.
struct List {
    params::Words headings;
    std::vector<params::Words> rows{};
};

struct Page {
    using Block = std::variant<Paragraph, Code, List>;
    struct Section {
        std::string title;
        std::vector<Block> blocks{};
        bool nested = false; ///< In a man page, part of the section before it.
    };

    std::string name;
    int volume;
    std::string summary;
    std::vector<Section> sections{};
};

std::string to_roff(const Page& page, const std::string& date);

/// The first section's title gives way to the page's own.
std::string to_markdown(const Page& page, const std::string& title);

} // namespace mpitap::cli::manual
