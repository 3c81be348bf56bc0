// A rank as a reader sees it: its file, whether it is alive, and what its threads are inside.
#pragma once

#include "framework/store/directory.hpp"
#include "framework/store/read/rank_file.hpp"

#include <memory>

namespace mpitap::store {

class Rank {
public:
    enum class State { running, finished, died, unknown };

    /// Throws as RankFile does.
    Rank(const Directory& directory, const std::filesystem::path& path);

    const RankFile& file() const { return *file_; }
    const std::filesystem::path& path() const { return path_; }
    const Header& header() const { return file_->header(); }
    State state() const { return state_; }
    /// Empty until the run has named it.
    std::string_view realm() const { return realm_; }
    void set_realm(std::string_view name) { realm_ = name; }
    /// Held by a signal or a debugger.
    bool stopped() const { return stopped_; }

    /// In ticks: the last moment at which it is known to have been alive.
    std::int64_t last_seen() const { return last_seen_; }
    /// The ticks spent so far in a call at `site` that has not returned.
    double unfinished(SiteId site) const;
    /// When such a call was entered.
    std::optional<std::int64_t> entered(SiteId site) const;

private:
    State find_state(const Directory& directory, const std::filesystem::path& path);
    void adopt_local_file(const std::filesystem::path& path, bool alive);
    void find_unfinished_calls();

    std::filesystem::path path_;
    std::unique_ptr<RankFile> file_;
    std::string_view realm_;
    bool stopped_ = false;
    bool current_ = true; ///< Not a copy that may lag behind.
    State state_;
    std::int64_t last_seen_;
    std::multimap<SiteId, std::int64_t> entered_;
};

} // namespace mpitap::store
