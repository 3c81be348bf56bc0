#include "framework/cli/manual/completion.hpp"

#include "framework/cli/command.hpp"
#include "framework/cli/inventory.hpp"
#include "framework/cli/reader.hpp"
#include "framework/mca/selection.hpp"

#include <mpitap/wording.hpp>

#include <iostream>
#include <map>
#include <wordexp.h>

namespace mpitap::cli::manual {
namespace {

using params::contains;

/// What may stand in one place.
struct Offer {
    enum class Kind : std::uint8_t { words, files, directories };

    void add(const Words& plain) {
        for (const auto& word : plain)
            words[word];
    }

    Kind kind = Kind::words;
    std::string_view separators{};              ///< Between the words of a list.
    std::map<std::string, std::string> words{}; ///< With their descriptions.
};

/// Without quotes, and with ~ and variables expanded. No command is run.
std::string meant(const std::string& typed) {
    wordexp_t expanded{};
    if (wordexp(typed.c_str(), &expanded, WRDE_NOCMD) != 0)
        return typed;
    std::string word = expanded.we_wordc > 0 ? expanded.we_wordv[0] : "";
    wordfree(&expanded);
    return word;
}

/// A subcommand's words, each with the option or argument that it is a value of.
struct Line {
    struct Word {
        std::string text;
        const Option* of = nullptr; ///< Null for an option's name, and for one word too many.
        std::size_t position = 0;   ///< Among the values that the option takes.
        std::size_t lead = 0;       ///< The length of "--option=", if it began so.
    };

    /// Null if there is none.
    const Word* last_value(std::string_view option) const {
        const Word* found = nullptr;
        for (const Word& word : words)
            if (word.of != nullptr && contains(word.of->names, option))
                found = &word;
        return found;
    }

    std::vector<Word> words{};
    std::optional<std::size_t> inner_command{}; ///< Where it starts among the words.
};

Line parse(const Command& command, const Words& words) {
    Line line;
    const Option* open = nullptr;
    std::size_t taken = 0, argument = 0;
    bool options_ended = false;
    for (const std::string& text : words) {
        Line::Word& word = line.words.emplace_back(Line::Word{text});
        if (open != nullptr && taken < open->values.size()) {
            word = {text, open, taken++};
        } else if (text.starts_with('-') && !options_ended) {
            const std::size_t equals = text.find('=');
            open = command.option(text.substr(0, equals));
            options_ended = text == "--";
            taken = 0;
            if (open != nullptr && !open->values.empty() && equals != std::string::npos)
                word = {text.substr(equals + 1), open, taken++, equals + 1};
        } else if (command.ends_in_command) {
            line.inner_command = line.words.size() - 1;
            break;
        } else if (argument < command.arguments.size()) {
            word.of = &command.arguments[argument];
            argument += word.of->repeats ? 0 : 1;
        }
    }
    return line;
}

bool is_directory(const std::string& placeholder) {
    return contains({"DIR", "RUN", "PART", "A", "B"}, placeholder);
}

/// The values that come from the installation, or from the run that the line names.
class Values {
public:
    Values(const Command& top, const Line& line)
        : top_(top), line_(line), configuration_(Settings{}.configure()),
          groups_(groups_of(configuration_)) {}

    Offer for_word(std::size_t index) {
        const auto& [text, option, position, lead] = line_.words[index];
        const std::string name = option->names.empty() ? "" : option->names.back();
        if (name == "--mca")
            return position == 0 ? parameters() : values_of(line_.words[index - 1].text);
        if (name == "--param")
            return position == 0 ? frameworks() : owners_in(line_.words[index - 1].text);
        if (name == "--format")
            return formats(*option);
        if (name == "--table")
            return tables();
        if (name == "--sort" && line_.last_value("--table") == nullptr &&
            line_.last_value("--group-by") == nullptr)
            return values_of("analysis_summary_sort");
        return option->values[position] == "COLUMNS" ? columns() : Offer{};
    }

private:
    Offer parameters() const {
        Offer offer;
        for (const auto& setting : configuration_.parameters().settings()) {
            const std::string_view help = setting.declaration.help;
            offer.words[setting.name] = help.substr(0, help.find(". "));
        }
        return offer;
    }

    Offer components(std::string_view framework) const {
        Offer offer;
        for (const mca::Entry& entry : configuration_.entries())
            if (entry.descriptor != nullptr && (entry.framework == framework || framework == "all"))
                offer.words[entry.name] = entry.descriptor->description;
        return offer;
    }

    Offer values_of(const std::string& name) const {
        using Type = Parameter::Type;
        Offer offer = components(name);
        for (const auto& framework : mca::frameworks())
            if (framework.name() == name)
                offer.add(mca::keywords(framework));
        for (const auto& setting : configuration_.parameters().settings()) {
            if (setting.name != name)
                continue;
            const Type type = setting.declaration.type;
            offer.add(type == Type::boolean ? Words{"true", "false"}
                                            : params::split(setting.declaration.choices));
            offer.separators = type == Type::list ? ",^" : "";
            if (type == Type::path || name.ends_with("_path"))
                offer.kind = Offer::Kind::files;
        }
        return offer;
    }

    Offer frameworks() const {
        Offer offer;
        for (const auto& group : groups_)
            offer.add({group.framework, "all"});
        return offer;
    }

    Offer owners_in(const std::string& framework) const {
        Offer offer = components(framework);
        offer.add({"all", "base"});
        return offer;
    }

    /// Those that the option's help names, and those of plugins, which no command's help does.
    Offer formats(const Option& option) const {
        const auto names = [](const Option* each, const std::string& format) {
            return each != nullptr && contains(params::split(each->help, " ,;"), format);
        };
        Offer offer = components("format");
        std::erase_if(offer.words, [&](const auto& format) {
            return !names(&option, format.first) &&
                   std::ranges::any_of(top_.subcommands, [&](const Command& command) {
                       return names(command.option("--format"), format.first);
                   });
        });
        return offer;
    }

    std::map<std::string, const Sheet*> declared_tables() const {
        std::map<std::string, const Sheet*> all;
        for (const auto& group : groups_)
            for (const Sheet& table : group.tables)
                all[table.name] = &table;
        return all;
    }

    /// Until a run is named, all that are declared.
    Offer tables() {
        Offer declared;
        for (const auto& [name, table] : declared_tables())
            declared.words[name] = table->help;
        for (const Line::Word& word : line_.words)
            if (word.of != nullptr && word.of->names.empty() && is_directory(word.of->values[0])) {
                Reader reader(configuration_, store::Directory(word.text));
                Offer present;
                for (const auto& name : reader.run().table_names())
                    present.words[name] = declared.words[name];
                return present;
            }
        return declared;
    }

    /// From the declarations, as reading a table may take long.
    Offer columns() const {
        const Line::Word* named = line_.last_value("--table");
        const auto declared = declared_tables();
        const auto table = declared.find(named != nullptr ? named->text : "timing.calls");
        Offer offer{.separators = ","};
        if (table != declared.end())
            for (const Field& field : table->second->fields)
                offer.words[field.name] = field.help;
        return offer;
    }

    const Command& top_;
    const Line& line_;
    mca::Configuration configuration_;
    std::vector<Inventory::Group> groups_;
};

Offer names_in(const Command& command, bool options) {
    Offer offer;
    if (options)
        for (const Option& option : command.options)
            offer.words[option.names.back()] = option.help;
    else
        for (const Command& each : command.subcommands)
            offer.words[each.name] = each.summary;
    return offer;
}

Offer offer_for(const Command& top, const Command& command, const Line& line, std::size_t index) {
    const Line::Word& word = line.words[index];
    if (word.of == nullptr)
        return names_in(command, true);
    const std::string& placeholder = word.of->values[word.position];
    if (is_directory(placeholder))
        return {Offer::Kind::directories};
    if (contains({"FILE", "PATH", "BINARY"}, placeholder))
        return {Offer::Kind::files};
    return Values(top, line).for_word(index);
}

void print(const Offer& offer, std::string_view typed, std::size_t kept) {
    if (typed.find_first_of("'\"", kept) == kept)
        ++kept;
    if (const auto last = typed.find_last_of(offer.separators); last != std::string::npos)
        kept = std::max(kept, last + 1);
    std::cout << nth_word("words,files,directories", static_cast<std::size_t>(offer.kind)) << ' '
              << kept << '\n';
    for (const auto& [word, description] : offer.words)
        if (word.starts_with(typed.substr(kept)))
            std::cout << wording::printable(word) << '\t' << wording::printable(description)
                      << '\n';
}

} // namespace

int complete(const Command& top, std::size_t index) {
    constexpr std::size_t first_option = 2;
    Words words;
    for (std::string word; std::getline(std::cin, word, '\0');)
        words.push_back(words.size() == index ? word : meant(word));
    if (index == 0 || index >= words.size())
        throw std::invalid_argument("standard input has no word " + std::to_string(index));

    const std::string& typed = words[index];
    const Command* command = top.subcommand(words[1]);
    if (index < first_option || words[1] == "help") {
        print(names_in(top, typed.starts_with('-')), typed, 0);
    } else if (command != nullptr) {
        const Line line = parse(*command, {words.begin() + first_option, words.end()});
        const std::size_t at = index - first_option;
        if (line.inner_command && *line.inner_command <= at)
            std::cout << "command " << *line.inner_command + first_option << '\n';
        else
            print(offer_for(top, *command, line, at), typed, line.words[at].lead);
    }
    return 0;
}

} // namespace mpitap::cli::manual
