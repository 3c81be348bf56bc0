#include "framework/store/read/rank.hpp"

#include "framework/store/files.hpp"
#include "framework/store/process.hpp"

namespace mpitap::store {
namespace {

namespace fs = std::filesystem;

/// For clocks that differ between hosts, and for a file system's delay.
constexpr double allowance_ns = 5e9;

bool recently_renewed(const RankFile& file) {
    const double age = static_cast<double>(nanoseconds(CLOCK_REALTIME)) -
                       static_cast<double>(file.latest().realtime_ns);
    return age < 2 * static_cast<double>(file.header().refresh_ns) + allowance_ns;
}

std::optional<std::size_t> offset_of(const Schema& schema, std::string_view name, Cell cell) {
    for (const Column& column : schema.columns)
        if (column.name == name && column.cell == cell)
            return column.offset;
    return std::nullopt;
}

} // namespace

Rank::Rank(const Directory& directory, const fs::path& path)
    : path_(path), file_(std::make_unique<RankFile>(path)), state_(find_state(directory, path)),
      last_seen_(file_->latest().ticks) {
    find_unfinished_calls();
}

Rank::State Rank::find_state(const Directory& directory, const fs::path& path) {
    static const std::string this_machine = machine_identity();
    const bool here = file_->text(header().machine) == this_machine;
    const auto process = here ? process_status(header().pid) : std::nullopt;
    const bool alive = process && process->start == header().process_start;
    stopped_ = alive && process->stopped;
    if (header().local_file != Text{})
        adopt_local_file(path, alive || !here);

    if (header().phase == Phase::finished)
        return State::finished;
    if (here && current_)
        return alive ? State::running : State::died;
    if ((here && !alive) || directory.ended(path))
        return current_ ? State::died : State::unknown;
    return recently_renewed(*file_) ? State::running : State::unknown;
}

/// The node-local file is newer than its copy. If its writer is dead, it is copied out now.
void Rank::adopt_local_file(const fs::path& path, bool alive) {
    const fs::path local = file_->text(header().local_file).value_or("");
    current_ = false;
    try {
        auto original = std::make_unique<RankFile>(local);
        if (original->header().pid != header().pid ||
            original->header().first.realtime_ns != header().first.realtime_ns ||
            original->header().local_file != Text{})
            return;
        file_ = std::move(original);
        current_ = true;
        if (!alive) {
            replace(path, read_all(local));
            fs::remove(local);
        }
    } catch (const std::exception&) {
        // It is on another host, or the run is read-only: what was read stands.
    }
}

void Rank::find_unfinished_calls() {
    for (const auto& [id, table] : file_->tables()) {
        const auto site = offset_of(table.schema, "site", Cell::site);
        const auto waiting = offset_of(table.schema, "waiting", Cell::word);
        const auto entered = offset_of(table.schema, "entered_at", Cell::instant);
        if ((table.schema.name != "run.threads" && table.schema.name != "run.outer_calls") ||
            !site || !waiting || !entered)
            continue;
        for (const char* row : table.rows) {
            const auto ticks = load<std::int64_t>(row + *entered);
            last_seen_ = std::max(last_seen_, ticks);
            if (row[*waiting] != 0 && ticks != unknown)
                entered_.emplace(load<SiteId>(row + *site), ticks);
        }
    }
}

std::optional<std::int64_t> Rank::entered(SiteId site) const {
    const auto found = entered_.find(site);
    return found != entered_.end() ? std::optional(found->second) : std::nullopt;
}

double Rank::unfinished(SiteId site) const {
    double ticks = 0;
    for (auto [call, end] = entered_.equal_range(site); call != end; ++call)
        ticks += static_cast<double>(last_seen_) - static_cast<double>(call->second);
    return ticks;
}

} // namespace mpitap::store
