// A rank as a reader sees it: its file, and whether it is alive.
#pragma once

#include "framework/store/directory.hpp"
#include "framework/store/read/rank_file.hpp"

#include <memory>

namespace mpitap::store {

class Rank {
public:
    enum class State { running, finished, died, unknown };

    /// Throws as RankFile does.
    Rank(const Directory& directory, const std::filesystem::path& path,
         const std::shared_ptr<Batch>& batch = std::make_shared<Batch>());

    const RankFile& file() const { return *file_; }
    const std::filesystem::path& path() const { return path_; }
    const Header& header() const { return file_->header(); }
    State state() const { return state_; }
    /// Empty until the run has named it.
    std::string_view realm() const { return realm_; }
    void set_realm(std::string_view name) { realm_ = name; }
    /// Held by a signal or a debugger.
    bool stopped() const { return stopped_; }

private:
    State find_state(const Directory& directory, const std::shared_ptr<Batch>& batch);
    void adopt_local_file(bool alive, const std::shared_ptr<Batch>& batch);

    std::filesystem::path path_;
    std::unique_ptr<RankFile> file_;
    std::string_view realm_;
    bool stopped_ = false;
    bool current_ = true; ///< Not a copy that may lag behind.
    State state_;
};

} // namespace mpitap::store
