// Keeps a rank's file true while the process lives: its header, its heartbeat and its copies.
#pragma once

#include "framework/runtime/launch/output.hpp"
#include "framework/store/writer.hpp"

#include <mpitap/clock.hpp>
#include <mpitap/module.hpp>

#include <condition_variable>
#include <thread>
#include <unistd.h>

namespace mpitap::runtime {

class Recording {
public:
    Recording(const Parameters& parameters, Clock::Read clock);

    store::Writer& writer() { return writer_; }

    /// From here on, the records are in the run directory.
    void begin();
    /// Even if MPI ends, or never starts.
    void last_until_exit() { lasting_for_ = getpid(); }
    /// MPI is about to start.
    void starting(std::string_view mpi_library);
    void started(bool concurrent);
    void stopping();
    /// MPI has ended. It may begin again, with sessions.
    void finished();
    /// The process is about to end, finished or not.
    void exiting();
    /// In the child of a fork.
    void forked() noexcept;

    void set_paused(bool paused);
    std::int32_t rank();
    /// The rank's own in the run directory; empty if this process has none to write.
    const std::filesystem::path& file() const { return file_; }
    bool first_on_host(std::string_view task);
    bool on_every_rank(const std::string& task, std::chrono::nanoseconds patience);
    /// Held back until the run directory is known.
    void warn(const std::string& sentence);

    /// The clock at the latest heartbeat: all the time there is when no module needs more.
    static std::int64_t coarse_ticks() noexcept;

private:
    void describe_process(const Launched& launched);
    void open_file();
    store::Anchor read_anchor() const;
    void beat();
    void keep_beating();
    void stop_beating();
    void copy_out(bool last);

    const Parameters& parameters_;
    Clock::Read clock_;
    store::Writer writer_;
    std::atomic<pid_t> lasting_for_ = 0;
    std::recursive_mutex warn_mutex_; ///< Guards the next two.
    std::optional<Output> output_;
    std::vector<std::string> early_warnings_;
    std::filesystem::path file_;
    std::filesystem::path local_file_; ///< Empty if `file_` itself is mapped.
    std::chrono::nanoseconds copy_interval_{};
    bool forked_ = false;
    std::int32_t threads_before_start_ = 0;
    std::atomic<std::int32_t> other_threads_ = 0; ///< Ours, and those that MPI started.

    std::mutex beat_mutex_; ///< Guards the anchors and `stop_`.
    std::condition_variable wake_;
    bool stop_ = false;
    std::thread heart_;
};

} // namespace mpitap::runtime
