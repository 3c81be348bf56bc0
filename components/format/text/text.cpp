// Aligned columns with scaled units, for a terminal.
#include "timeline.hpp"

#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <iostream>
#include <unistd.h>

namespace {

using namespace mpitap;

constexpr std::size_t screen_width = 100;
constexpr std::size_t narrowest_text = 16;
constexpr std::string_view gap = "  ";

using Cells = std::vector<std::string>;

std::string cell_of(const Value& value, const Field& field) {
    if (!known(value))
        return "-";
    if (const auto* truth = std::get_if<bool>(&value))
        return *truth ? "true" : "false";
    if (std::holds_alternative<std::string_view>(value))
        return wording::printable(text(value));
    if (field.unit == "seconds")
        return wording::seconds(number(value));
    if (field.unit == "bytes")
        return wording::bytes(number(value));
    if (field.unit == "percent")
        return wording::percent(number(value));
    if (!std::holds_alternative<double>(value))
        return std::to_string(integer(value));
    return std::abs(number(value)) >= 100 ? fmt::format("{:.0f}", number(value))
                                          : fmt::format("{:.3g}", number(value));
}

bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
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
            cells.push_back(cell_of(row[i], sheet.fields[i]));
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

void write_wrapped(std::ostream& out, const std::string& sentence, std::string indent) {
    std::string_view rest = sentence;
    for (bool first = true; indent.size() + rest.size() > screen_width; first = false) {
        const std::size_t space = rest.rfind(' ', screen_width - indent.size());
        if (space == std::string_view::npos)
            break;
        out << indent << rest.substr(0, space) << '\n';
        rest.remove_prefix(space + 1);
        indent += first ? gap : "";
    }
    out << indent << rest << '\n';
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
            write_wrapped(out, wording::printable(section.title), "");
            out << (styled ? "\x1b[m" : "");
            for (const auto& sentence : section.sentences)
                write_wrapped(out, wording::printable(sentence), std::string(gap));
            if (!section.sheet.rows.empty())
                write_sheet(out, section.sheet, gap, screen_width);
        }
    }
};

} // namespace

MPITAP_COMPONENT(format, text){.version = MPITAP_VERSION,
                               .description = "For reading on a terminal",
                               .create = mpitap::create<TextFormat>};
