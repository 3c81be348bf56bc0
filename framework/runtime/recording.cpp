#include "framework/runtime/recording.hpp"

#include "framework/runtime/launch/program_name.hpp"
#include "framework/store/files.hpp"
#include "framework/store/process.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace mpitap::runtime {
namespace {

namespace fs = std::filesystem;

std::atomic<std::int64_t> latest_ticks;
/// Keeps an older copy from replacing a newer: the heartbeat copies, and so does MPI's end.
constinit std::mutex copy_mutex;

/// Elsewhere, a write to a mapped page may need new space or a server, and fail with SIGBUS.
bool safe_to_map(const fs::path& file) {
    struct statfs system{};
    return statfs(file.c_str(), &system) == 0 &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
            system.f_type == TMPFS_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

std::int32_t count_threads() {
    struct stat tasks{};
    return stat("/proc/self/task", &tasks) == 0 ? static_cast<std::int32_t>(tasks.st_nlink) - 2 : 0;
}

/// For the user alone: it lacks the protection of the directories above the run.
fs::path attach_local_file(store::Writer& writer) {
    fs::path local = store::local_directory() / ("mpitap-" + store::unique_name() + ".tap");
    if (!store::create_new(local, "", S_IRUSR | S_IWUSR))
        throw std::system_error(EEXIST, std::generic_category(), local.string());
    try {
        writer.attach(local);
    } catch (const std::system_error&) {
        unlink(local.c_str());
        throw;
    }
    return local;
}

/// A thread started meanwhile inherits the mask, so it never takes the program's signals.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before_);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

/// For the header's fields that the heartbeat reads. A lock could stay held in a forked child.
auto shared(auto& field) {
    return std::atomic_ref(field);
}

} // namespace

Recording::Recording(const Parameters& parameters, Clock::Read clock)
    : parameters_(parameters), clock_(clock),
      writer_(static_cast<std::size_t>(parameters.integer("module_base_file_limit")),
              [this](const std::string& cause) { warn("new rows are being lost: " + cause); }) {
    writer_.header().first = read_anchor();
    latest_ticks = writer_.header().first.ticks;
}

std::int64_t Recording::coarse_ticks() noexcept {
    return latest_ticks.load(std::memory_order_relaxed);
}

void Recording::begin() {
    if (forked_ || heart_.joinable())
        return;
    try {
        if (!output_) {
            open_file();
        } else if (!local_file_.empty() && access(local_file_.c_str(), F_OK) != 0) {
            // It went with the last session.
            local_file_ = attach_local_file(writer_);
            copy_out(false);
        }
        stop_ = false;
        other_threads_ = 1;
        const SignalsBlocked blocked;
        heart_ = std::thread(&Recording::keep_beating, this);
    } catch (const std::system_error& error) {
        // Without the file's name, which differs by rank: this is said once for the job.
        const std::string place =
            file_.empty() ? parameters_.string("output") : file_.parent_path().string();
        warn("cannot record: " + (place.empty() ? "the working directory" : place) + ": " +
             error.code().message());
    }
}

void Recording::starting(std::string_view mpi_library) {
    store::Header& header = writer_.header();
    const bool first_time = std::exchange(header.mpi, writer_.text(mpi_library)) == Text{};
    begin();
    if (first_time)
        header.started = unknown;
    threads_before_start_ = count_threads() - other_threads_;
}

void Recording::describe_process(const Launched& launched) {
    store::Header& header = writer_.header();
    header.started = header.first.ticks; // Unless MPI starts.
    header.rank = launched.rank;
    header.size = launched.size;
    header.pid = getpid();
    header.process_start = store::process_status(header.pid).value_or(store::ProcessStatus{}).start;
    header.machine = writer_.text(store::machine_identity());
    header.host = writer_.text(store::host_name());
    header.program = writer_.text(own_program_name());
    header.refresh_ns = parameters_.duration("module_base_heartbeat").count();
}

void Recording::open_file() {
    Output output(parameters_.string("output"));
    describe_process(output.launched());
    // A file server gets at most a thousand copies a second from one job.
    copy_interval_ =
        std::max<std::chrono::nanoseconds>(parameters_.duration("module_base_copy_interval"),
                                           std::chrono::milliseconds(output.launched().size));
    {
        const std::scoped_lock lock(warn_mutex_);
        file_ = output_.emplace(std::move(output)).open();
        for (const auto& sentence : early_warnings_)
            warn(sentence);
    }
    beat();

    const std::string& storage = parameters_.string("module_base_storage");
    if (storage == "direct" || (storage == "auto" && safe_to_map(file_))) {
        writer_.attach(file_);
        return;
    }
    writer_.header().refresh_ns += copy_interval_.count();
    local_file_ = attach_local_file(writer_);
    copy_out(false);
}

void Recording::started(bool concurrent) {
    store::Header& header = writer_.header();
    header.concurrent = concurrent ? 1 : 0;
    other_threads_ = count_threads() - threads_before_start_;
    shared(header.stopping) = unknown;
    if (header.started == unknown) {
        header.started = clock_();
        if (header.paused_since != unknown)
            header.paused_since = header.started;
        header.paused_ticks = 0;
    }
    shared(header.phase) = store::Phase::running;
    beat();
}

void Recording::stopping() {
    shared(writer_.header().stopping) = clock_();
}

void Recording::finished() {
    shared(writer_.header().phase) = store::Phase::finished;
    if (lasting_for_ == 0)
        exiting();
    else if (!forked_)
        copy_out(false);
}

void Recording::exiting() {
    if (!output_ && lasting_for_ == getpid())
        begin();
    if (forked_ || !output_)
        return;
    if (writer_.header().mpi == Text{})
        shared(writer_.header().phase) = store::Phase::finished;
    // A mapping outlives its file, so nothing else would tell.
    if (heart_.joinable() && local_file_.empty() && access(file_.c_str(), F_OK) != 0 &&
        errno == ENOENT)
        warn("the run was removed or moved while it was recorded: " + file_.parent_path().string() +
             ": " + std::strerror(ENOENT));
    stop_beating();
    beat();
    copy_out(true);
}

void Recording::forked() noexcept {
    writer_.renew_lock();
    std::construct_at(&warn_mutex_);
    // A child forked before MPI began may yet become the MPI process.
    forked_ = output_.has_value();
    if (!forked_)
        return;
    writer_.detach_after_fork();
    file_.clear();
}

void Recording::set_paused(bool paused) {
    store::Header& header = writer_.header();
    if (header.paused_since != unknown)
        header.paused_ticks += clock_() - header.paused_since;
    header.paused_since = paused ? clock_() : unknown;
}

std::int32_t Recording::rank() {
    return output_ ? writer_.header().rank : Launched::detect().rank;
}

/// Rank 0 looks for every rank's mark. Whoever first has an answer, or tires of waiting for one,
/// settles it for all; ranks that do not share a directory can only arrive at no.
bool Recording::on_every_rank(const std::string& task, std::chrono::nanoseconds patience) {
    using Time = std::chrono::steady_clock;
    if (file_.empty())
        return false;
    const store::Directory directory(file_.parent_path());
    const store::Header& header = writer_.header();
    const auto mark = [&](std::int32_t rank) { return task + "/" + std::to_string(rank); };
    try {
        directory.claim_task(mark(header.rank));
        std::int32_t present = 0;
        for (const auto deadline = Time::now() + patience;
             !directory.has_task(task) && Time::now() < deadline; usleep(500)) {
            while (header.rank == 0 && present < header.size && directory.has_task(mark(present)))
                ++present;
            if (present == header.size)
                return directory.settle(task, "yes");
        }
        return !directory.settle(task, "no") && directory.settle(task, "yes");
    } catch (const std::system_error&) {
        return false;
    }
}

bool Recording::first_on_host(std::string_view task) {
    try {
        return !file_.empty() && store::Directory(file_.parent_path())
                                     .claim_task(store::host_name() + "/" + std::string(task));
    } catch (const std::system_error&) {
        return false;
    }
}

void Recording::warn(const std::string& sentence) {
    if (forked_)
        return;
    const std::scoped_lock lock(warn_mutex_);
    if (output_)
        output_->say(sentence);
    else
        early_warnings_.push_back(sentence);
}

store::Anchor Recording::read_anchor() const {
    // The narrowest of a few readings is the one that was not interrupted.
    store::Anchor best{};
    std::int64_t narrowest = std::numeric_limits<std::int64_t>::max();
    for (int attempt = 0; attempt < 3; ++attempt) {
        const std::int64_t before = clock_();
        const std::int64_t monotonic = store::nanoseconds(CLOCK_MONOTONIC);
        const std::int64_t realtime = store::nanoseconds(CLOCK_REALTIME);
        if (const std::int64_t width = clock_() - before; width < narrowest) {
            narrowest = width;
            best = {before + width / 2, monotonic, realtime};
        }
    }
    return best;
}

void Recording::beat() {
    if (forked_)
        return;
    const std::scoped_lock lock(beat_mutex_);
    store::Header& header = writer_.header();
    const std::uint32_t next = 1 - header.latest_index;
    header.latest[next] = read_anchor();
    std::atomic_ref(header.latest_index).store(next, std::memory_order_release);
    latest_ticks = header.latest[next].ticks;
    // Once MPI's threads or ours begin to end, the program's cannot be told from them.
    if (shared(header.stopping) == unknown && !stop_)
        header.threads = count_threads() - other_threads_;
}

void Recording::keep_beating() {
    using Time = std::chrono::steady_clock;
    const auto interval = parameters_.duration("module_base_heartbeat");
    for (auto copied = Time::now();;) {
        if (std::unique_lock lock(beat_mutex_);
            wake_.wait_for(lock, std::min(interval, copy_interval_), [&] { return stop_; }))
            return;
        beat();
        // After pthread_exit in main, a process lives for as long as any thread does.
        if (shared(writer_.header().phase) != store::Phase::running && count_threads() == 2 &&
            !store::process_status(getpid()))
            return;
        if (Time::now() - copied >= copy_interval_) {
            copy_out(false);
            copied = Time::now();
        }
    }
}

void Recording::stop_beating() {
    if (!heart_.joinable() || heart_.get_id() == std::this_thread::get_id())
        return;
    {
        const std::scoped_lock lock(beat_mutex_);
        stop_ = true;
    }
    wake_.notify_one();
    heart_.join();
}

void Recording::copy_out(bool last) {
    if (local_file_.empty())
        return;
    const std::scoped_lock lock(copy_mutex);
    bool needed = true;
    try {
        const Text original = last ? Text{} : writer_.text(local_file_.string());
        std::string bytes = writer_.snapshot();
        std::memcpy(&bytes[offsetof(store::Header, local_file)], &original, sizeof original);
        store::replace(file_, bytes);
        needed = !last;
    } catch (const std::system_error& error) {
        warn("cannot copy records to " + file_.parent_path().string() + ": " +
             error.code().message());
        // A report can rescue the local file only by way of an earlier copy.
        struct stat copy{};
        needed = !last || (stat(file_.c_str(), &copy) == 0 ? copy.st_size > 0 : errno != ENOENT);
    } catch (const std::bad_alloc&) { // The next copy may succeed.
    }
    if (!needed) {
        writer_.forget_file();
        unlink(local_file_.c_str());
    }
}

} // namespace mpitap::runtime
