#include "framework/store/read/algebra/site_match.hpp"

#include <mpitap/wording.hpp>

#include <charconv>
#include <map>

namespace mpitap::store::algebra {
namespace {

struct Site {
    std::string_view name, build, file, source;
    std::string caller;
    std::int64_t position; ///< A line, or else an offset.
    std::set<std::string_view> functions{};
    double calls = 0, bytes = 0; ///< For each rank that made any.
    const Site* partner = nullptr;
};
using Sites = std::vector<Site>;
using Some = std::vector<Site*>;

std::int64_t offset_in(std::string_view name) {
    std::int64_t offset = 0;
    if (const std::size_t mark = name.rfind("+0x"); mark != std::string_view::npos)
        std::from_chars(name.begin() + mark + 3, name.end(), offset, 16);
    return offset;
}

bool has_counts(const Sheet& calls) {
    const std::array needed{"site", "function", "calls", "bytes_sent", "bytes_received"};
    return std::ranges::all_of(needed, [&](auto name) { return calls.find(name).has_value(); });
}

Sites sites_of(Run& run) {
    Sites sites;
    for (const Record& site : run.records("run.sites"))
        sites.push_back({text(site["site"]), text(site["build"]), text(site["file"]),
                         text(site["source"]), wording::without_signature(text(site["caller"])),
                         integer(site["line"], offset_in(text(site["site"])))});
    std::ranges::sort(sites, [](const Site& a, const Site& b) {
        return std::tie(a.file, a.position, a.name) < std::tie(b.file, b.position, b.name);
    });
    return sites;
}

void add_calls(Run& run, Sites& sites) {
    if (const Sheet* calls = run.table("timing.calls"); calls != nullptr && has_counts(*calls)) {
        std::unordered_map<std::string_view, Site*> by_name;
        for (Site& site : sites)
            by_name[site.name] = &site;
        const Sheet totals = run.group(*calls, {"site", "function"});
        for (const auto& row : totals.rows)
            if (Site* site = by_name[text(row[0])]) {
                site->functions.insert(text(row[1]));
                const Record total(totals, row);
                site->calls += number(total["calls"]) / number(total["ranks"]);
                site->bytes += (number(total["bytes_sent"]) + number(total["bytes_received"])) /
                               number(total["ranks"]);
            }
    }
}

/// Zero if they cannot be one site.
float likeness(const Site& a, const Site& b) {
    const bool shared = std::ranges::any_of(
        a.functions, [&](auto function) { return b.functions.contains(function); });
    if (!shared && !a.functions.empty() && !b.functions.empty())
        return 0;
    return 1 + (!a.source.empty() && a.source == b.source ? 8.F : 0) +
           (a.calls == b.calls ? 2.F : 0) + (a.bytes == b.bytes ? 2.F : 0) +
           (a.name == b.name ? 0.5F : 0);
}

void pair(Site& a, Site& b) {
    a.partner = &b;
    b.partner = &a;
}

/// The pairs, in order, with the greatest likeness in all.
void line_up(const Some& from, const Some& to) {
    const std::size_t width = to.size() + 1;
    std::vector<float> best((from.size() + 1) * width); // Of the sites from these two on.
    const auto paired = [&](std::size_t i, std::size_t j) {
        const float own = likeness(*from[i], *to[j]);
        return own > 0 ? own + best[(i + 1) * width + j + 1] : -1;
    };
    for (std::size_t i = from.size(); i-- > 0;)
        for (std::size_t j = to.size(); j-- > 0;)
            best[i * width + j] =
                std::max({paired(i, j), best[(i + 1) * width + j], best[i * width + j + 1]});
    for (std::size_t i = 0, j = 0; i < from.size() && j < to.size();)
        if (best[i * width + j] == paired(i, j))
            pair(*from[i++], *to[j++]);
        else
            ++(best[i * width + j] == best[(i + 1) * width + j] ? i : j);
}

void pair_if_alone(const Some& from, const Some& to) {
    if (from.size() == 1 && to.size() == 1)
        pair(*from.front(), *to.front());
}

/// Shows `match` the unpaired sites that agree in `trait`, which is nothing for those to pass over.
void match_by(Sites& from, Sites& to, auto trait, void (*match)(const Some&, const Some&)) {
    std::map<typename decltype(trait(Site{}))::value_type, std::array<Some, 2>> alike;
    for (Sites* side : {&from, &to})
        for (Site& site : *side)
            if (const auto key = trait(site); key && site.partner == nullptr)
                alike[*key][side == &to ? 1 : 0].push_back(&site);
    for (const auto& [key, sides] : alike)
        match(sides[0], sides[1]);
}

std::set<std::string_view> builds_of(const Sites& sites) {
    std::set<std::string_view> builds;
    for (const Site& site : sites)
        builds.insert(site.build);
    return builds;
}

template <class... Part>
std::optional<std::tuple<Part...>> key_if(bool wanted, const Part&... parts) {
    return wanted ? std::optional(std::tuple(parts...)) : std::nullopt;
}

} // namespace

SiteMap match_sites(Run& from_run, Run& to_run) {
    Sites from = sites_of(from_run), to = sites_of(to_run);
    const auto from_builds = builds_of(from), to_builds = builds_of(to);
    if (from_builds != to_builds) {
        add_calls(from_run, from);
        add_calls(to_run, to);
    }
    const auto rebuilt = [&](const Site& site) {
        return !from_builds.contains(site.build) || !to_builds.contains(site.build);
    };
    const auto by = [&](auto trait, auto match) { match_by(from, to, trait, match); };

    // A file's short name depends on the other files of its run; an offset's name does not.
    by(
        [&](const Site& site) {
            return key_if(!rebuilt(site), site.build, site.file.empty() ? site.name : site.file,
                          site.position);
        },
        pair_if_alone);
    by(
        [&](const Site& site) {
            return key_if(rebuilt(site) && !site.source.empty(), site.caller, site.source,
                          site.functions);
        },
        pair_if_alone);
    by([&](const Site& site) { return key_if(rebuilt(site), site.caller); }, line_up);
    by([&](const Site& site) { return key_if(rebuilt(site), site.caller, site.functions); },
       pair_if_alone);
    by(
        [&](const Site& site) {
            return key_if(rebuilt(site) && !site.source.empty(), site.source, site.functions);
        },
        pair_if_alone);

    SiteMap names;
    for (const Site& site : from)
        if (site.partner != nullptr)
            names.emplace(site.name, site.partner->name);
    return names;
}

} // namespace mpitap::store::algebra
