#include "framework/cli/row_filter.hpp"

#include <mpitap/pattern.hpp>
#include <mpitap/wording.hpp>

namespace mpitap::cli {
namespace {

/// A message is a row of either of its ends.
std::vector<std::size_t> rank_columns(const Sheet& sheet) {
    std::vector<std::size_t> columns;
    for (const std::string_view name : {"rank", "sender", "receiver"})
        if (const auto column = sheet.find(name);
            column && (columns.empty() || !sheet.find("rank")))
            columns.push_back(*column);
    return columns;
}

std::optional<std::size_t> site_column(const Sheet& sheet) {
    const auto site = sheet.find("site");
    return site ? site : sheet.find("send_site");
}

} // namespace

/// A name is also chosen by how the summary shows it, and a site by its file alone.
bool RowFilter::Patterns::choose(std::string_view name) {
    const auto [answer, is_new] = answers_.try_emplace(name, true);
    if (const std::string brief = is_new ? wording::brief_site(name) : ""; is_new)
        answer->second =
            chosen(words_, {std::string(name), brief, brief.substr(0, brief.find_last_of(":+"))});
    return answer->second;
}

RowFilter::RowFilter(const ReportOptions& options)
    : ranks_(std::get<RankSet>(
          parse_option("--ranks", {.type = Parameter::Type::ranks}, options.ranks))),
      functions_(options.functions), sites_(options.sites) {
    params::Words given;
    if (!ranks_.ranges.empty())
        given.push_back("--ranks " + options.ranks);
    if (!functions_.empty())
        given.push_back("--function " + params::join(options.functions, ","));
    if (!sites_.empty())
        given.push_back("--site " + params::join(options.sites, ","));
    description_ = params::join(given, " ");
}

std::optional<std::string_view> RowFilter::unfit_option(const Sheet& sheet) const {
    if (!functions_.empty() && !sheet.find("function"))
        return "--function";
    if (!sites_.empty() && !site_column(sheet))
        return "--site";
    if (!ranks_.ranges.empty() && rank_columns(sheet).empty())
        return "--ranks";
    return std::nullopt;
}

Sheet RowFilter::apply(const Sheet& sheet) {
    return choose_calls(sheet, rank_columns(sheet));
}

Sheet RowFilter::apply_to_both_ends(const Sheet& sheet) {
    auto ranks = rank_columns(sheet);
    // Where it is no key, it may be a rank in some communicator.
    for (const std::string_view name : {"peer", "target"})
        if (const auto column = sheet.find(name); column && is_key(sheet.fields[*column].rule))
            ranks.push_back(*column);
    return choose_calls(sheet, ranks);
}

Sheet RowFilter::choose_calls(const Sheet& sheet, const std::vector<std::size_t>& ranks) {
    return choose(sheet, ranks, functions_.empty() ? std::nullopt : sheet.find("function"),
                  sites_.empty() ? std::nullopt : site_column(sheet));
}

Sheet RowFilter::apply_ranks(const Sheet& sheet) {
    return choose(sheet, rank_columns(sheet), std::nullopt, std::nullopt);
}

Sheet RowFilter::choose(const Sheet& sheet, const std::vector<std::size_t>& ranks,
                        std::optional<std::size_t> function, std::optional<std::size_t> site) {
    Sheet result{sheet.name, sheet.help, sheet.fields};
    for (const auto& row : sheet.rows) {
        const auto is_chosen = [&](std::size_t column) {
            return ranks_.has(static_cast<std::int32_t>(integer(row[column], -1)));
        };
        if ((ranks.empty() || std::ranges::any_of(ranks, is_chosen)) &&
            (!function || functions_.choose(text(row[*function]))) &&
            (!site || sites_.choose(text(row[*site]))))
            result.rows.push_back(row);
    }
    return result;
}

} // namespace mpitap::cli
