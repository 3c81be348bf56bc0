#include "sources.hpp"

#include <fmt/core.h>

namespace mpitap::html {
namespace {

constexpr std::size_t most_sites = 5000;
constexpr std::int64_t most_blocks = 64;     ///< Of ranks, in the chart for one site.
constexpr std::int64_t most_spread = 32'768; ///< Blocks over all sites.

using Key = std::pair<Value, Value>; ///< Function and site.

struct Totals {
    Value kind{}, seconds{}, calls{}, longest{}, sent{}, received{};
    std::vector<std::pair<std::int64_t, double>> by_rank{}; ///< In order, as the table is.
};

using Ranking = std::vector<std::pair<Key, Totals>>;

/// Most time first. Without `by_site`, all of a function's sites count as one.
Ranking rank_calls(const Sheet& calls, bool by_site) {
    const std::size_t rank = calls.at("rank"), function = calls.at("function"),
                      site = calls.at("site"), kind = calls.at("kind"),
                      seconds = calls.at("seconds"), count = calls.at("calls"),
                      longest = calls.at("max_seconds"), sent = calls.at("bytes_sent"),
                      received = calls.at("bytes_received");
    std::map<Key, Totals> all;
    auto next = all.begin(); // Ranks mostly have the same sites in the same order.
    for (const auto& row : calls.rows) {
        next = all.try_emplace(next, {row[function], by_site ? row[site] : Value()});
        Totals& totals = (next++)->second;
        totals.kind = row[kind];
        add_to(totals.seconds, row[seconds]);
        add_to(totals.calls, row[count]);
        add_to(totals.sent, row[sent]);
        add_to(totals.received, row[received]);
        totals.longest = std::max(totals.longest, row[longest]);
        if (!known(row[seconds]))
            continue;
        if (totals.by_rank.empty() || totals.by_rank.back().first != integer(row[rank]))
            totals.by_rank.emplace_back(integer(row[rank]), 0);
        totals.by_rank.back().second += number(row[seconds]);
    }
    Ranking ranking(std::make_move_iterator(all.begin()), std::make_move_iterator(all.end()));
    std::ranges::stable_sort(ranking, [](const auto& a, const auto& b) {
        return number(a.second.seconds) > number(b.second.seconds);
    });
    return ranking;
}

Exhibit list(const char* name, const Ranking& ranking, const Sources& sources) {
    Exhibit view{{.name = name,
                  .fields = named({"function", "kind", "seconds", "calls", "longest", "sent",
                                   "received", "most_rank", "most_seconds"})}};
    Sources::add_fields(view.sheet);
    for (const auto& [key, totals] : ranking) {
        const auto most = std::ranges::max_element(
            totals.by_rank, [](const auto& a, const auto& b) { return a.second < b.second; });
        const bool any = most != totals.by_rank.end();
        sources.add_cells(view.sheet.rows.emplace_back(Sheet::Row{
                              key.first, totals.kind, totals.seconds, totals.calls, totals.longest,
                              totals.sent, totals.received, any ? Value(most->first) : Value(),
                              any ? Value(most->second) : Value()}),
                          key.second);
    }
    return view;
}

/// For each of the first sites, the most time that any rank of each block spent there.
Exhibit spread_over_ranks(const Ranking& sites) {
    std::int64_t ranks = 1;
    for (const auto& [key, totals] : sites)
        if (!totals.by_rank.empty())
            ranks = std::max(ranks, totals.by_rank.back().first + 1);
    const std::int64_t block = block_for(ranks, most_blocks),
                       detailed =
                           std::min(std::ssize(sites), most_spread / block_for(ranks, block));
    Exhibit view{.sheet = {.name = "site_ranks", .fields = named({"index", "block", "seconds"})},
                 .facts = {{"block", block}, {"sites", detailed}}};
    for (std::int64_t index = 0; index < detailed; ++index) {
        std::map<std::int64_t, double> most;
        for (const auto& [rank, seconds] : sites[static_cast<std::size_t>(index)].second.by_rank)
            most[rank / block] = std::max(most[rank / block], seconds);
        for (const auto& [number, seconds] : most)
            view.sheet.rows.push_back({index, number, seconds});
    }
    return view;
}

Exhibit spread_over_durations(const Ranking& sites, const Sheet& buckets) {
    std::map<Key, std::int64_t> indices;
    for (const auto& [key, totals] : sites)
        indices.emplace(key, std::ssize(indices));
    const std::size_t function = buckets.at("function"), site = buckets.at("site"),
                      from = buckets.at("from_seconds"), below = buckets.at("below_seconds"),
                      count = buckets.at("count");
    std::map<std::array<Value, 3>, Value> sums;
    for (const auto& row : buckets.rows)
        if (const auto index = indices.find({row[function], row[site]}); index != indices.end())
            add_to(sums[{index->second, row[from], row[below]}], row[count]);
    Exhibit view{{.name = "site_durations", .fields = named({"index", "from", "below", "count"})}};
    for (const auto& [key, sum] : sums)
        view.sheet.rows.push_back({key[0], key[1], key[2], sum});
    return view;
}

} // namespace

void add_sites(Page& page, Run& run, const Sheet* durations) {
    const Sheet* calls = run.table("timing.calls");
    if (calls == nullptr || calls->rows.empty())
        return;
    const Sources sources(run);
    page.views.push_back(list("functions", rank_calls(*calls, false), sources));

    Ranking sites = rank_calls(*calls, true);
    const std::size_t all = sites.size();
    sites.resize(std::min(all, most_sites));
    page.views.push_back(list("sites", sites, sources));
    if (all > most_sites)
        page.views.back().notes.push_back(fmt::format(
            "Of {} sites, this page holds the {} with the most time.", all, most_sites));
    page.views.push_back(spread_over_ranks(sites));
    if (durations != nullptr)
        page.views.push_back(spread_over_durations(sites, *durations));
}

} // namespace mpitap::html
