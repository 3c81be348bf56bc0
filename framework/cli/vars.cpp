// mpitap vars
#include "framework/cli/command.hpp"
#include "framework/cli/own_job.hpp"
#include "framework/cli/reader.hpp"

#include <mpitap/pattern.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <iostream>
#include <map>

namespace mpitap::cli {
namespace {

constexpr std::string_view performance = "performance", control = "control";

struct Listed {
    std::string_view kind;
    std::string name;
    std::optional<VariableClass> variable_class;
    VariableType type;
    VariableBinding binding;
    std::optional<std::string> value;
    bool available; ///< Whether it is still there after MPI_Init.
    std::string description;
};

struct Listing {
    std::string library; ///< All that MPI_Get_library_version says.
    bool has_performance_variables = false;
    std::vector<Listed> variables{};
};

/// One that is bound to communicators is read for the world.
std::optional<std::string> value_of(mpi::Standalone& job, const PerformanceVariable& variable) {
    const auto gauge = job.tool_interface().bind(
        variable, variable.binding == VariableBinding::communicator ? &job.world() : nullptr);
    if (std::vector<double> values; gauge != nullptr && gauge->read(values))
        return fmt::format("{}", fmt::join(values, " "));
    return std::nullopt;
}

/// Performance variables come first, and then all go by name.
using Variables = std::map<std::tuple<bool, std::string, std::optional<VariableClass>>, Listed>;

/// `job` is null before MPI has started.
void collect(ToolInterface& tool, mpi::Standalone* job, Variables& into) {
    const bool started = job != nullptr;
    for (const PerformanceVariable& each : tool.performance_variables())
        into[{false, each.name, each.variable_class}] = {
            performance, each.name,       each.variable_class,
            each.type,   each.binding,    started ? value_of(*job, each) : std::nullopt,
            started,     each.description};
    for (const ControlVariable& each : tool.control_variables())
        into[{true, each.name, std::nullopt}] = {control,   each.name,       std::nullopt,
                                                 each.type, each.binding,    each.value,
                                                 started,   each.description};
}

/// Nothing on any rank but the first.
std::optional<Listing> ask_library(const VarsOptions& options) {
    Variables all;
    const auto job =
        start_mpi(options.library, [&](ToolInterface& tool) { collect(tool, nullptr, all); });
    if (job->gather(std::array{'\0'}).empty())
        return std::nullopt;
    collect(job->tool_interface(), job.get(), all);
    const Parameters::List patterns = params::split(params::join(options.patterns, ","));
    Listing listing{job->description()};
    for (auto& [key, each] : all) {
        listing.has_performance_variables |= each.kind == performance;
        if (!(each.kind == control ? options.performance : options.control) &&
            (patterns.empty() || chosen(patterns, {each.name})))
            listing.variables.push_back(std::move(each));
    }
    return listing;
}

std::string why_there_are_none(const std::string& library) {
    const bool is_plain_mpich =
        library.starts_with("MPICH") && !library.contains("--enable-mpit-pvars");
    return std::string("This library has no performance variables") +
           (is_plain_mpich ? ": MPICH has them only if it is configured with --enable-mpit-pvars"
                           : ": it was built without them") +
           ". mpitap's modules measure such figures instead: queues the posted and unexpected "
           "queues (table queues.depth), rma one-sided operations (rma.targets), transport "
           "messages and their paths (transport.peers), and timing the time in calls "
           "(timing.calls). With "
           "the mpit module, a program reads them through MPI_T, as unexpected_recvq_length, "
           "posted_recvq_length and mpitap_*.";
}

std::vector<std::string> remarks(const VarsOptions& options, const Listing& listing) {
    std::vector<std::string> sentences;
    if (!listing.has_performance_variables && !options.control)
        sentences.push_back(why_there_are_none(listing.library));
    if (listing.variables.empty() && !options.patterns.empty()) {
        const std::string& first = options.patterns.front();
        sentences.push_back("No variable of the library matches " +
                            params::quote(params::join(options.patterns)) +
                            (first.find_first_of("*?[^,") == std::string::npos
                                 ? "; for part of a name, write " + params::quote("*" + first + "*")
                                 : "") +
                            ".");
    }
    return sentences;
}

Sheet sheet_of(const Listing& listing) {
    Sheet sheet{.fields = {{"kind"},
                           {"name"},
                           {"class"},
                           {"type"},
                           {"binding"},
                           {"value"},
                           {"available", Field::Type::boolean},
                           {"description"}}};
    for (const Listed& each : listing.variables)
        sheet.rows.push_back({each.kind, each.name,
                              each.variable_class ? Value(word_of(*each.variable_class)) : Value(),
                              word_of(each.type), word_of(each.binding),
                              each.value ? Value(*each.value) : Value(), each.available,
                              each.description});
    return sheet;
}

/// The library's own line breaks are not kept.
void print_paragraph(std::string_view text, const std::string& indent) {
    if (const auto words = params::split(text, " \t\n"); !words.empty())
        std::cout << wording::paragraph(params::join(words, " "), indent);
}

/// Not a table, as values and descriptions may be hundreds of characters long.
void print_for_people(const Listing& listing, const std::vector<std::string>& sentences) {
    print_paragraph(listing.library.substr(0, listing.library.find_first_of(",\n")), "");
    for (const std::string& sentence : sentences)
        print_paragraph(sentence, "  ");
    for (std::string_view kind; const Listed& each : listing.variables) {
        if (std::exchange(kind, each.kind) != each.kind)
            std::cout << (kind == control ? "\nControl" : "\nPerformance") << " variables\n";
        std::vector<std::string> traits{std::string(word_of(each.type))};
        if (each.variable_class)
            traits.emplace(traits.begin(), word_of(*each.variable_class));
        if (each.binding != VariableBinding::none)
            traits.push_back(fmt::format("for each {}", word_of(each.binding)));
        if (!each.available)
            traits.emplace_back("of a part that is not in use");
        const std::string value = !each.value                       ? "-"
                                  : each.type == VariableType::text ? "'" + *each.value + "'"
                                                                    : *each.value;
        std::cout << wording::printable(
                         fmt::format("  {} = {}  ({})", each.name, value, fmt::join(traits, ", ")))
                  << '\n';
        print_paragraph(each.description, "      ");
    }
}

} // namespace

int vars(const VarsOptions& options) {
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const auto listing = ask_library(options);
    if (!listing)
        return 0;
    const auto sentences = remarks(options, *listing);
    if (configuration.selected("format").front()->name == "text") {
        print_for_people(*listing, sentences);
        return 0;
    }
    format->write_table(std::cout, sheet_of(*listing), {});
    for (const std::string& sentence : sentences)
        say(sentence);
    return 0;
}

} // namespace mpitap::cli
