// mpitap diff
#include "framework/cli/command.hpp"
#include "framework/cli/reader.hpp"
#include "framework/store/read/algebra/difference.hpp"
#include "framework/store/read/algebra/saved.hpp"

#include <mpitap/pattern.hpp>
#include <mpitap/wording.hpp>

#include <fmt/format.h>

#include <charconv>
#include <iostream>

namespace mpitap::cli {
namespace {

namespace algebra = store::algebra;

double percentage(const std::string& typed) {
    std::string_view digits = params::trim(typed);
    // Without the sign, 0.1 could mean a tenth or a thousandth.
    const bool has_sign = digits.ends_with('%');
    digits = params::trim(digits.substr(0, digits.size() - (has_sign ? 1 : 0)));
    double value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end() || !std::isfinite(value) || value < 0 ||
        (!has_sign && value > 0 && value < 1))
        throw std::invalid_argument("--fail-above: " + params::quote(typed) +
                                    " is not a percentage, such as 10% or 0.5%");
    return value;
}

/// A run that was cut short would otherwise pass for a fast one.
void check_finished(const algebra::Operand& operand, std::vector<std::string>& failures) {
    std::set<std::int64_t> unfinished;
    for (const Record& rank : operand.run->records("run.ranks"))
        if (text(rank["state"]) != "finished")
            unfinished.insert(rank.rank());
    if (!unfinished.empty())
        failures.push_back(
            fmt::format("{} of {} did not finish", wording::ranks(unfinished), operand.name));
}

void check_growth(Run& difference, const params::Words& patterns, double limit,
                  std::vector<std::string>& failures) {
    bool compared = false;
    for (const Record& figure : difference.records("diff.changes")) {
        const std::string column =
            fmt::format("{}.{}", text(figure["table"]), text(figure["column"]));
        const std::string_view key = text(figure["key"]);
        const std::string name = key.empty() ? column : fmt::format("{}:{}", column, key);
        if (!known(figure["change"]) || !chosen(patterns, {column, name}))
            continue;
        compared = true;
        const Value& percent = figure["percent"];
        if (number(figure["change"]) > 0 && (!known(percent) || number(percent) > limit) &&
            figure["beyond_spread"] != Value(false))
            failures.push_back(fmt::format(
                "{} grew {}, from {:.4g} to {:.4g}; the limit is {}%", name,
                known(percent) ? "by " + wording::percent(number(percent)) : "from nothing",
                number(figure["before"]), number(figure["after"]), limit));
    }
    if (!compared)
        failures.push_back(fmt::format(
            "the runs share no figure called {}; see TABLE.COLUMN in --table diff.changes",
            fmt::join(patterns, " or ")));
}

} // namespace

int diff(const DiffOptions& options) {
    constexpr std::size_t most_failures = 10;
    const bool checking = !options.fail_above.empty();
    const double limit = checking ? percentage(options.fail_above) : 0;
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.output);
    if (!options.output.empty())
        algebra::require_vacant(directory);

    const auto before = read_operand(configuration, options.before);
    const auto after = read_operand(configuration, options.after);
    const auto result = std::make_shared<algebra::DifferenceRun>(before, after);
    Reader reader(configuration, options.output, result);
    if (options.table.empty())
        format->write_report(std::cout, *result, reader.summary());
    else
        reader.read_table(options.table, [&](const Sheet& sheet, Part part) {
            format->write_table(std::cout, sheet, part);
        });
    for (const auto& note : options.table.empty() ? params::Words() : result->notes())
        say(note);
    if (!options.output.empty())
        algebra::save({options.output, result}, directory);
    if (!checking)
        return 0;

    std::vector<std::string> failures;
    check_finished(before, failures);
    check_finished(after, failures);
    check_growth(*result,
                 options.fail_on.empty() ? params::Words{"run.ranks.seconds"} : options.fail_on,
                 limit, failures);
    std::cout.flush();
    for (const auto& each : std::span(failures).first(std::min(failures.size(), most_failures)))
        say(each);
    return failures.empty() ? 0 : failure;
}

} // namespace mpitap::cli
