// Names for a run's call sites: resolved once, and saved in the run so that they outlive the
// binaries.
#pragma once

#include "framework/store/read/debug_info.hpp"
#include "framework/store/read/rank_file.hpp"

namespace mpitap::store {

class SiteNames {
public:
    struct Site {
        std::string name{}; ///< `file:line`, else `symbol+offset`, else `object+offset`.
        Location location{};
        std::string source{};        ///< The line's text; empty if unknown.
        std::string_view function{}; ///< One that is called there.
        bool in_script = false;      ///< Then the run itself has the location.
        bool resolved = false;
    };

    /// Reads what `saved` holds, resolves the rest, and saves that if the run is writable.
    SiteNames(const std::filesystem::path& saved, const std::vector<const RankFile*>& files);

    /// Null if the file has no such site.
    const Site* find(const RankFile& file, SiteId id) const;

    /// One sentence for each binary that could not be used.
    const std::vector<std::string>& notes() const { return notes_; }

    /// Path, then fingerprint.
    using Object = std::pair<std::string_view, std::string_view>;
    using Sites = std::map<std::uint64_t, Site>;
    const std::map<Object, Sites>& all() const { return objects_; }

private:
    static Object object_of(const RankFile& file, const SiteRecord& site);

    void add(const RankFile& file, const SiteRecord& site);
    void load_saved(const std::filesystem::path& saved);
    bool resolve(const Object& object, Sites& sites);
    static bool read_script(const Object& script, Sites& sites);
    void save(const std::filesystem::path& saved) const;
    void choose_names();

    std::map<Object, Sites> objects_;
    std::vector<std::string> notes_;
};

} // namespace mpitap::store
