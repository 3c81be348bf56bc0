// mpitap diff
#include "framework/cli/command.hpp"
#include "framework/cli/report.hpp"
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

/// --fail-above
class Check {
public:
    Check(const std::string& limit, const params::Words& patterns)
        : limit_(percentage(limit)),
          patterns_(patterns.empty() ? params::Words{"run.ranks.seconds"} : patterns) {}

    /// One sentence for each reason to fail.
    params::Words failures(const algebra::Operand& before, const algebra::Operand& after,
                           Run& difference) {
        // A run that was cut short, or whose slow ranks are missing, would pass for a fast one.
        require_finished(before);
        require_finished(after);
        if (after.missing_ranks() > before.missing_ranks())
            failures_.push_back(fmt::format(
                "{} has no record of {}", after.name,
                wording::count(static_cast<std::size_t>(after.missing_ranks()), "rank")));
        if (coverage::lacks(*after.run, coverage::Lack::rows))
            failures_.push_back(after.name + " has lost rows; see its notes");
        for (const Record& figure : difference.records("diff.changes"))
            if (known(figure["change"]))
                check(figure);
        add_empty_tables(*before.run, *after.run, difference);
        for (const std::string& pattern : patterns_)
            if (!patterns_.front().starts_with('^') && !matched_.contains(pattern))
                failures_.push_back("the runs share no figure called " + params::quote(pattern) +
                                    "; see TABLE.COLUMN:KEY in --table diff.changes");
        return failures_;
    }

private:
    void require_finished(const algebra::Operand& operand) {
        std::set<std::int64_t> unfinished;
        for (const Record& rank : operand.run->records("run.ranks"))
            if (text(rank["state"]) != "finished")
                unfinished.insert(rank.rank());
        if (!unfinished.empty())
            failures_.push_back(
                fmt::format("{} of {} did not finish", wording::ranks(unfinished), operand.name));
    }

    bool is_chosen(std::initializer_list<std::string> names) {
        for (const std::string& pattern : patterns_)
            if (chosen({pattern}, names))
                matched_.insert(pattern);
        return chosen(patterns_, names);
    }

    void check(const Record& figure) {
        const std::string column =
            fmt::format("{}.{}", text(figure["table"]), text(figure["column"]));
        const std::string_view key = text(figure["key"]);
        const std::string name = key.empty() ? column : fmt::format("{}:{}", column, key);
        const Value& percent = figure["percent"];
        if (is_chosen({column, name}) && number(figure["change"]) > 0 &&
            (!known(percent) || number(percent) > limit_) &&
            figure["beyond_spread"] != Value(false))
            failures_.push_back(fmt::format(
                "{} grew {}, from {:.4g} to {:.4g}; the limit is {}%", name,
                known(percent) ? "by " + wording::percent(number(percent)) : "from nothing",
                number(figure["before"]), number(figure["after"]), limit_));
    }

    /// What both runs recorded and neither did has not grown.
    void add_empty_tables(store::Tables& before, store::Tables& after, Run& difference) {
        for (const std::string& name : difference.table_names())
            if (const Sheet *first = before.columns(name), *second = after.columns(name);
                first != nullptr && second != nullptr)
                for (const Field& field : first->fields)
                    if (const std::string column = name + "." + field.name;
                        chosen(patterns_, {column}) && difference.table(name)->rows.empty())
                        is_chosen({column});
    }

    double limit_;
    params::Words patterns_, failures_;
    std::set<std::string> matched_;
};

} // namespace

int diff(const DiffOptions& options) {
    constexpr std::size_t most_failures = 10;
    std::optional<Check> check;
    if (options.fail_above)
        check.emplace(*options.fail_above, options.fail_on);
    auto configuration = options.settings.configure_reading();
    const auto format = selected_format(configuration);
    const store::Directory directory(options.output);
    if (const auto name = configuration.selected("format").front()->name;
        options.output.ends_with("." + name))
        throw std::invalid_argument("-o names a run directory here; for the " + name +
                                    " report, use: > " + options.output);
    if (!options.output.empty())
        directory.require_vacant();

    const auto before = read_operand(configuration, options.before);
    const auto after = read_operand(configuration, options.after);
    const auto result = std::make_shared<algebra::DifferenceRun>(before, after);
    Reader reader(configuration, options.output, result);
    write_unfiltered(std::cout, *format, reader, options.table);
    if (!options.output.empty())
        algebra::save({options.output, result}, directory);
    const auto failures = check ? check->failures(before, after, *result) : params::Words();
    std::cout.flush();
    for (const auto& each : std::span(failures).first(std::min(failures.size(), most_failures)))
        say(each);
    return failures.empty() ? 0 : failure;
}

} // namespace mpitap::cli
