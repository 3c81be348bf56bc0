// Reads a parameter file.
#include "params/parse.hpp"
#include "params/sources.hpp"
#include "params/words.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

namespace mpitap::params {
namespace {

constexpr std::uintmax_t largest_file = 1 << 20;
// Both stop a file whose aliases refer to themselves or multiply.
constexpr std::size_t longest_name = 200;
constexpr int most_entries = 10'000;

class Flattener {
public:
    explicit Flattener(std::string file) : file_(std::move(file)) {}

    void add_document(const YAML::Node& document) {
        if (document.IsMap())
            add_map(document, "");
        else if (!document.IsNull())
            throw Error(place(document.Mark()) + ": expected lines of the form 'name: value'");
    }

    std::string place(const YAML::Mark& mark) const {
        return file_ + ":" + std::to_string(std::max(mark.line, 0) + 1);
    }

    std::vector<Assignment> assignments;

private:
    void add_map(const YAML::Node& map, const std::string& prefix) {
        for (const auto& entry : map) {
            const std::string source = place(entry.first.Mark());
            if (!entry.first.IsScalar())
                throw Error(source + ": expected a parameter's name before ':'");
            const std::string name = prefix + entry.first.Scalar();
            if (name.size() > longest_name || ++entries_ > most_entries)
                throw Error(source + ": too many or too deeply nested entries");
            if (entry.second.IsMap())
                add_map(entry.second, name + "_");
            else
                add({name, text_of(entry.second, source + ": " + quote(name)), source, false,
                     entry.second.IsSequence()});
        }
    }

    static std::string text_of(const YAML::Node& value, const std::string& subject) {
        if (value.IsScalar())
            return value.Scalar();
        if (!value.IsSequence())
            throw Error(subject + " has no value");
        Words words;
        for (const auto& item : value) {
            if (!item.IsScalar())
                throw Error(subject + " must be a list of plain words");
            words.push_back(item.Scalar());
        }
        return join(words, ",");
    }

    void add(Assignment assignment) {
        for (const auto& earlier : assignments)
            if (earlier.name == assignment.name)
                throw Error(assignment.source + ": " + quote(assignment.name) +
                            " is already set at " + earlier.source);
        assignments.push_back(std::move(assignment));
    }

    std::string file_;
    int entries_ = 0;
};

/// At a token that starts no node, such as a stray comma, yaml-cpp finds empty documents for ever.
class ProgressCheck : public YAML::EventHandler {
public:
    explicit ProgressCheck(const std::string& text) {
        std::istringstream stream(text);
        for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) {
        }
    }

private:
    using Mark = const YAML::Mark&;
    using Text = const std::string&;

    void OnDocumentStart(Mark mark) override {
        if (std::exchange(last_start_, mark.pos) == mark.pos)
            throw YAML::ParserException(mark, "a stray comma or other punctuation");
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
    void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnSequenceEnd() override {}
    void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
    void OnMapEnd() override {}

    int last_start_ = -1;
};

/// The parser's own message does not name these, and an editor does not show them.
std::string invisible_cause(const std::string& text) {
    if (text.contains("\n\t"))
        return "; indent with spaces, not tabs";
    if (text.contains("\u00a0"))
        return "; the file has a no-break space";
    return {};
}

/// YAML lets a line end in a carriage return alone, which the parser takes for part of the line: a
/// comment would swallow the file. In UTF-16 and UTF-32, such a byte may be part of a letter.
std::string with_line_feeds(std::string text) {
    if (!text.contains('\0'))
        for (std::size_t i = 0; i < text.size(); ++i)
            if (text[i] == '\r' && text[i + 1] != '\n')
                text[i] = '\n';
    return text;
}

} // namespace

std::vector<Assignment> read_file(const std::filesystem::path& file) {
    std::error_code error;
    const auto size = std::filesystem::file_size(file, error);
    if (error == std::errc::not_supported)
        throw Error(file.string() + ": not a regular file; every rank must be able to read it");
    if (error)
        throw Error(file.string() + ": " + error.message());
    if (size > largest_file)
        throw Error(file.string() + ": a parameter file may hold at most 1 MiB");
    std::ifstream stream(file, std::ios::binary);
    if (!stream)
        throw Error(file.string() + ": " + std::strerror(errno));

    const auto text = with_line_feeds(std::string(std::istreambuf_iterator<char>(stream), {}));
    Flattener flattener(file);
    try {
        const ProgressCheck ends(text);
        for (const auto& document : YAML::LoadAll(text))
            flattener.add_document(document);
    } catch (const YAML::Exception& problem) {
        throw Error(flattener.place(problem.mark) + ": not valid YAML: " + problem.msg +
                    invisible_cause(text));
    }
    return std::move(flattener.assignments);
}

} // namespace mpitap::params
