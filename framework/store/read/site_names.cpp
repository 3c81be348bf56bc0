#include "framework/store/read/site_names.hpp"

#include "framework/store/files.hpp"
#include "framework/store/fingerprint.hpp"
#include "framework/store/read/parallel.hpp"
#include "framework/store/read/source_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <mutex>
#include <set>
#include <shared_mutex>
#include <utility>

namespace mpitap::store {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// Paths need not be UTF-8, which JSON requires, so an object is found by a digest.
std::string key_of(const SiteNames::Object& object) {
    return digest(fmt::format("{}\n{}", object.first, object.second));
}

std::string_view last_parts(std::string_view path, int parts) {
    std::size_t start = path.size();
    while (parts-- > 0 && start != 0 && start != std::string_view::npos)
        start = path.rfind('/', start - 1);
    return start == std::string_view::npos || parts >= 0 ? path : path.substr(start + 1);
}

/// For each path, as few trailing parts as tell it from the others.
std::map<std::string_view, std::string_view> shortest_names(std::set<std::string_view> paths) {
    std::map<std::string_view, std::string_view> names;
    for (int parts = 1; !paths.empty(); ++parts) {
        std::map<std::string_view, int> users;
        for (const auto path : paths)
            ++users[last_parts(path, parts)];
        std::erase_if(paths, [&](std::string_view path) {
            return users[names[path] = last_parts(path, parts)] == 1;
        });
    }
    return names;
}

std::optional<ScriptLineRecord> script_line(const RankFile& file, const SiteRecord& site) {
    if ((site.address & script_line_mark) == 0)
        return std::nullopt;
    return file.record<ScriptLineRecord>((site.address ^ script_line_mark) >> script_line_shift,
                                         RecordType::object);
}

/// What tells a site from the others in its object, on every rank.
std::uint64_t place_of(const RankFile& file, const SiteRecord& site) {
    const auto script = script_line(file, site);
    return script ? static_cast<std::uint64_t>(script->line) : site.address;
}

} // namespace

SiteNames::SiteNames(const fs::path& saved, const std::vector<const RankFile*>& files) {
    std::shared_mutex mutex;
    in_parallel("finding sites", files.size(), [&](std::size_t index) {
        const RankFile& file = *files[index];
        // Most ranks have only sites that others had.
        if (const std::shared_lock looking(mutex);
            std::ranges::all_of(file.sites(), [&](SiteId id) { return find(file, id) != nullptr; }))
            return;
        const std::scoped_lock adding(mutex);
        for (const SiteId id : file.sites())
            if (const auto site = file.record<SiteRecord>(id, RecordType::site))
                add(file, *site);
    });
    load_saved(saved);
    bool learned = false;
    for (auto& [object, sites] : objects_)
        learned |= resolve(object, sites);
    if (learned && !saved.empty())
        save(saved);
    choose_names();
}

void SiteNames::add(const RankFile& file, const SiteRecord& site) {
    const Object object = object_of(file, site);
    const auto [entry, is_new] = objects_[object].try_emplace(place_of(file, site));
    if (!is_new)
        return;
    Site& named = entry->second;
    named.function = file.text(site.function).value_or("");
    const auto script = script_line(file, site);
    named.in_script = script.has_value();
    if (script && script->line > 0)
        named.location = {.symbol = std::string(file.text(script->caller).value_or("")),
                          .file = std::string(object.first),
                          .line = script->line};
}

SiteNames::Object SiteNames::object_of(const RankFile& file, const SiteRecord& site) {
    const auto script = script_line(file, site);
    const auto object =
        script
            ? script->script
            : file.record<ObjectRecord>(site.object, RecordType::object).value_or(ObjectRecord{});
    return {file.text(object.path).value_or(""), file.text(object.fingerprint).value_or("")};
}

const SiteNames::Site* SiteNames::find(const RankFile& file, SiteId id) const {
    const auto site = file.record<SiteRecord>(id, RecordType::site);
    const auto object = site ? objects_.find(object_of(file, *site)) : objects_.end();
    if (object == objects_.end())
        return nullptr;
    const auto found = object->second.find(place_of(file, *site));
    return found != object->second.end() ? &found->second : nullptr;
}

void SiteNames::load_saved(const fs::path& saved) {
    const auto text = read_if_present(saved);
    if (!text)
        return;
    try {
        const json all = json::parse(*text);
        for (auto& [object, sites] : objects_)
            for (const json& entry : all.value(key_of(object), json::array()))
                if (const auto found = sites.find(entry.at("address")); found != sites.end()) {
                    Site& site = found->second;
                    if (!site.in_script)
                        site.location = {entry.at("symbol"), entry.at("offset"), entry.at("file"),
                                         entry.at("line")};
                    site.source = entry.value("source", "");
                    site.resolved = true;
                }
    } catch (const json::exception&) {
        notes_.push_back(saved.string() + " is damaged, so sites were resolved again");
    }
}

bool SiteNames::resolve(const Object& object, Sites& sites) {
    const auto& [path, fingerprint] = object;
    const auto resolved = [](const auto& site) { return site.second.resolved; };
    if (path.empty() || std::ranges::all_of(sites, resolved))
        return false;
    if (sites.begin()->second.in_script)
        return read_script(object, sites);
    try {
        DebugInfo binary{std::string(path)};
        if (binary.fingerprint() != fingerprint)
            throw std::runtime_error("it was rebuilt or replaced after the run began");
        std::map<std::string, SourceFile> sources;
        for (auto& [address, site] : sites) {
            if (std::exchange(site.resolved, true))
                continue;
            const Location& at = site.location = binary.locate_call(address);
            const auto& source = sources.try_emplace(at.file, at.file, binary.time()).first->second;
            // Times alone can mislead: a copy of a binary is younger than its build.
            if (source.calls(site.function, at.line))
                site.source = source.line(at.line);
        }
        return true;
    } catch (const std::runtime_error& error) {
        notes_.push_back(fmt::format("sites in {} are shown as offsets: {}", path, error.what()));
        return false;
    }
}

bool SiteNames::read_script(const Object& script, Sites& sites) {
    const std::string path(script.first);
    const SourceFile source(path, {std::numeric_limits<std::time_t>::max(), 0});
    if (script.second.empty() || fingerprint(path, {}) != script.second)
        return false;
    for (auto& [line, site] : sites)
        if (!std::exchange(site.resolved, true))
            site.source = source.line(site.location.line);
    return true;
}

void SiteNames::save(const fs::path& saved) const {
    json all = json::object();
    for (const auto& [object, sites] : objects_)
        for (const auto& [address, site] : sites)
            if (site.resolved)
                all[key_of(object)].push_back({{"address", address},
                                               {"symbol", site.location.symbol},
                                               {"offset", site.location.offset},
                                               {"file", site.location.file},
                                               {"line", site.location.line},
                                               {"source", site.source}});
    try {
        replace(saved, all.dump(-1, ' ', false, json::error_handler_t::replace));
    } catch (const std::system_error&) {
        // Someone else's run, or a read-only one, is resolved anew for each report.
    }
}

void SiteNames::choose_names() {
    std::set<std::string_view> paths;
    for (const auto& [object, sites] : objects_) {
        paths.insert(object.first);
        for (const auto& [address, site] : sites)
            paths.insert(site.location.file);
    }
    const auto short_name = shortest_names(std::move(paths));
    for (auto& [object, sites] : objects_)
        for (auto& [address, site] : sites) {
            const Location& at = site.location;
            if (!at.file.empty())
                site.name = fmt::format("{}:{}", short_name.at(at.file), at.line);
            else if (site.in_script)
                site.name = object.first;
            else if (!at.symbol.empty())
                site.name = fmt::format("{}+{:#x}", at.symbol, at.offset);
            else
                site.name = fmt::format(
                    "{}+{:#x}", object.first.empty() ? "?" : short_name.at(object.first), address);
        }
}

} // namespace mpitap::store
