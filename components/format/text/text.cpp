// Aligned columns with scaled units, for a terminal.
#include "timeline.hpp"

#include <mpitap/wording.hpp>

#include <iostream>
#include <unistd.h>

namespace {

using namespace mpitap;

constexpr std::size_t narrowest_text = 16;
constexpr std::string_view gap = "  ";

using Cells = std::vector<std::string>;

bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

/// Cut in the middle, since a name's end often holds its line or offset.
std::string shortened(const std::string& text, std::size_t width) {
    const std::size_t length = width_of(text);
    if (length <= width)
        return text;
    const std::size_t tail = (width - 2) / 3, head = width - 2 - tail;
    std::string result;
    for (std::size_t position = 0; const char byte : text) {
        if (starts_character(byte) && ++position == head + 1)
            result += "..";
        if (position <= head || position > length - tail)
            result += byte;
    }
    return result;
}

/// Narrows the widest text columns until the table fits, or until they can give no more.
void fit(std::vector<std::size_t>& widths, const Sheet& sheet, std::size_t room) {
    std::size_t total = 0;
    for (const std::size_t width : widths)
        total += width + gap.size();
    for (; total > room; --total) {
        std::size_t* widest = nullptr;
        for (std::size_t i = 0; i < widths.size(); ++i)
            if (sheet.fields[i].type == Field::Type::text && widths[i] > narrowest_text &&
                (widest == nullptr || widths[i] > *widest))
                widest = &widths[i];
        if (widest == nullptr)
            return;
        --*widest;
    }
}

void write_sheet(std::ostream& out, const Sheet& sheet, std::string_view indent, std::size_t room,
                 bool with_header = true) {
    std::vector<Cells> lines(1);
    for (const Field& field : sheet.fields)
        lines.front().push_back(wording::printable(field.name));
    for (const auto& row : sheet.rows) {
        Cells& cells = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i)
            cells.push_back(wording::cell(row[i], sheet.fields[i].unit));
    }
    std::vector<std::size_t> widths(sheet.fields.size());
    for (const Cells& cells : lines)
        for (std::size_t i = 0; i < cells.size(); ++i)
            widths[i] = std::max(widths[i], width_of(cells[i]));
    fit(widths, sheet, room);

    for (const Cells& cells : std::span(lines).subspan(with_header ? 0 : 1)) {
        std::string line(indent);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string cell = shortened(cells[i], widths[i]);
            const std::string padding(widths[i] - width_of(cell), ' ');
            const bool left = sheet.fields[i].type == Field::Type::text;
            line.append(left ? cell : padding).append(left ? padding : cell).append(gap);
        }
        out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
    }
}

/// See https://no-color.org.
bool takes_style(const std::ostream& out) {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string_view(value != nullptr ? value : "");
    };
    return variable("NO_COLOR").empty() && !variable("TERM").empty() &&
           variable("TERM") != "dumb" &&
           ((&out == &std::cout && isatty(STDOUT_FILENO) != 0) ||
            (&out == &std::cerr && isatty(STDERR_FILENO) != 0));
}

class TextFormat final : public Format {
public:
    void write_table(std::ostream& out, const Sheet& sheet, Part part) override {
        write_sheet(out, sheet, "", std::numeric_limits<std::size_t>::max(), part.first);
    }

    void write_trace(Destination& destination, Run& run,
                     const trace::Selection& selection) override {
        text_format::write_timeline(destination.stream(), *run.trace(), selection);
    }

    void write_report(std::ostream& out, Run& /*run*/,
                      const std::vector<Section>& report) override {
        const bool styled = takes_style(out);
        for (const Section& section : report) {
            out << (&section == report.data() ? "" : "\n") << (styled ? "\x1b[1m" : "");
            out << wording::paragraph(section.title, "", gap);
            out << (styled ? "\x1b[m" : "");
            for (const auto& sentence : section.sentences)
                out << wording::paragraph(sentence, std::string(gap), gap);
            if (!section.sheet.rows.empty())
                write_sheet(out, section.sheet, gap, wording::screen_width);
        }
    }
};

} // namespace

MPITAP_COMPONENT(format, text){.version = MPITAP_VERSION,
                               .description = "For reading on a terminal",
                               .create = mpitap::create<TextFormat>};
