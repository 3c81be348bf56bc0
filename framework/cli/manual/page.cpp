#include "framework/cli/manual/page.hpp"

#include <mpitap/component.hpp>

#include <fmt/format.h>

#include <map>

namespace mpitap::cli::manual {
namespace {

using params::Words;

std::string escaped(std::string_view text, const std::map<char, std::string_view>& escapes) {
    std::string result;
    for (const char& letter : text) {
        const auto escape = escapes.find(letter);
        result += escape != escapes.end() ? escape->second : std::string_view(&letter, 1);
    }
    return result;
}

struct Roff {
    /// So that it is no request, and can be copied from the page into a shell.
    static std::string line(std::string_view text) {
        static const std::map<char, std::string_view> escapes{
            {'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
            {'`', "\\(ga"}, {'^', "\\(ha"}, {'~', "\\(ti"},  {'\n', " "}};
        return (text.starts_with('.') ? "\\&" : "") + escaped(text, escapes) + "\n";
    }

    std::string operator()(const Paragraph& paragraph) const { return line(paragraph.text); }

    std::string operator()(const Code& code) const {
        std::string text = ".EX\n";
        for (const auto& each : code.lines)
            text += line(each);
        return text + ".EE\n";
    }

    std::string operator()(const List& list) const {
        std::string text;
        for (const Words& row : list.rows) {
            text += ".TP\n.B " + line(row.front());
            Words facts;
            for (std::size_t i = 1; i + 1 < row.size(); ++i)
                if (!row[i].empty())
                    facts.push_back(params::lower(list.headings[i]) + ": " + row[i]);
            text +=
                line(row.back() + (facts.empty() ? "" : " (" + params::join(facts, "; ") + ")"));
        }
        return text;
    }
};

struct Markdown {
    static std::string plain(std::string_view text) {
        static const std::map<char, std::string_view> escapes{
            {'\\', "\\\\"}, {'*', "\\*"}, {'|', "\\|"}, {'<', "\\<"},
            {'[', "\\["},   {'`', "\\`"}, {'~', "\\~"}};
        return escaped(text, escapes);
    }

    std::string operator()(const Paragraph& paragraph) const {
        return plain(paragraph.text) + "\n";
    }

    std::string operator()(const Code& code) const {
        return (code.runnable ? "<!-- tested by Manual.ExamplesRun -->\n```sh\n" : "```text\n") +
               params::join(code.lines, "\n") + "\n```\n";
    }

    std::string operator()(const List& list) const {
        std::string text = "| " + params::join(list.headings, " | ") + " |\n|" +
                           params::join(Words(list.headings.size(), "---"), "|") + "|\n";
        for (const Words& row : list.rows) {
            text += "| `" + escaped(row.front(), {{'|', "\\|"}}) + "` |";
            for (std::size_t i = 1; i < row.size(); ++i)
                text += " " + plain(row[i]) + " |";
            text += "\n";
        }
        return text;
    }
};

std::string upper(std::string text) {
    for (char& letter : text)
        letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return text;
}

} // namespace

std::string to_roff(const Page& page, const std::string& date) {
    // Names must not be hyphenated, and unbroken they would leave gaps in justified lines.
    std::string text = fmt::format(".TH {} {} {} \"mpitap {}\" \"mpitap manual\"\n.nh\n.ad l\n",
                                   upper(page.name), page.volume, date, MPITAP_VERSION);
    text += ".SH NAME\n" + Roff::line(page.name + " - " + page.summary);
    for (const auto& [title, blocks, nested] : page.sections) {
        text += nested ? ".SS " + Roff::line(title) : ".SH " + Roff::line(upper(title));
        for (const Page::Block& block : blocks) {
            if (&block != blocks.data() && !std::holds_alternative<List>(block))
                text += ".PP\n";
            text += std::visit(Roff{}, block);
        }
    }
    return text;
}

std::string to_markdown(const Page& page, const std::string& title) {
    std::string text = "<!-- Written by 'make reference' from the declarations. -->\n";
    for (const Page::Section& section : page.sections) {
        text += &section == page.sections.data() ? "# " + title + "\n"
                                                 : "\n## " + Markdown::plain(section.title) + "\n";
        for (const Page::Block& block : section.blocks)
            text += "\n" + std::visit(Markdown{}, block);
    }
    return text;
}

} // namespace mpitap::cli::manual
