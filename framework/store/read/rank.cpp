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

} // namespace

Rank::Rank(const Directory& directory, const fs::path& path, const std::shared_ptr<Batch>& batch)
    : path_(path), file_(std::make_unique<RankFile>(path, batch)),
      state_(find_state(directory, batch)) {}

Rank::State Rank::find_state(const Directory& directory, const std::shared_ptr<Batch>& batch) {
    static const std::string this_machine = machine_identity();
    const bool here = file_->text(header().machine) == this_machine;
    const auto process = here ? process_status(header().pid) : std::nullopt;
    const bool alive = process && process->start == header().process_start;
    stopped_ = alive && process->stopped;
    if (header().local_file != Text{})
        adopt_local_file(alive || !here, batch);

    if (header().phase == Phase::finished)
        return State::finished;
    if (here && current_)
        return alive ? State::running : State::died;
    if ((here && !alive) || directory.ended(path_))
        return current_ ? State::died : State::unknown;
    return recently_renewed(*file_) ? State::running : State::unknown;
}

/// The node-local file is newer than its copy. If its writer is dead, it is copied out now.
void Rank::adopt_local_file(bool alive, const std::shared_ptr<Batch>& batch) {
    const fs::path local = file_->text(header().local_file).value_or("");
    current_ = false;
    try {
        auto original = std::make_unique<RankFile>(local, batch);
        if (original->header().pid != header().pid ||
            original->header().first.realtime_ns != header().first.realtime_ns ||
            original->header().local_file != Text{})
            return;
        file_ = std::move(original);
        current_ = true;
        if (!alive) {
            replace(path_, read_all(local));
            fs::remove(local);
        }
    } catch (const std::exception&) {
        // It is on another host, or the run is read-only: what was read stands.
    }
}

} // namespace mpitap::store
