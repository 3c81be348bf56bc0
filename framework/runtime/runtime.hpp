// mpitap's life in the observed process: the selected modules, the threads and their sites.
#pragma once

#include "framework/mca/configuration.hpp"
#include "framework/runtime/loaded_object.hpp"
#include "framework/runtime/recording.hpp"
#include "framework/runtime/thread.hpp"

#include <map>

namespace mpitap::runtime {

/// Any thread may call it. It is never destroyed, as MPI may be used until the process ends.
class Runtime final : public Host {
public:
    /// Null if there is nothing to record, or if the settings are wrong, which it says.
    static Runtime* instance() noexcept;

    bool wants(Kind kind) const;
    bool serves_variables() const { return serves_variables_; }

    /// The calling thread's state, made on first use.
    Thread& this_thread();
    /// Unless `key` is foreign, the modules are shown the new site; if it is paused, few are.
    CallSite& add_site(Thread& thread, std::uint64_t key, std::string_view function, Kind kind,
                       void* next);

    /// Makes every thread call drop_unloaded_sites() before its next call.
    void recheck_sites();
    void drop_unloaded_sites(Thread& thread);
    /// From now on, no thread finds a site without the detour.
    void always_detour();

    void before_start(std::string_view mpi_library, Library& library);
    void after_start(const Job& job);
    void before_end();
    void after_end();
    void set_paused(bool paused);

    store::Writer& writer() { return recording_.writer(); }

    void offer_probes(mpitap_probe* first, mpitap_probe* end);

    Text text(std::string_view text) override { return writer().text(text); }
    void warn(const std::string& sentence) override { recording_.warn(sentence); }
    void record_even_without_mpi() override;
    void begin_recording() override;
    std::string rank_file() const override { return recording_.file(); }
    std::unique_ptr<SideFile> side_file(std::string_view name) override;
    std::int32_t rank() override { return recording_.rank(); }
    bool first_on_host(std::string_view task) override { return recording_.first_on_host(task); }
    bool on_every_rank(std::string_view task, std::chrono::nanoseconds patience) override {
        return recording_.on_every_rank(std::string(task), patience);
    }
    std::size_t thread() override { return this_thread().number; }
    const Duration& time_in_mpi() override { return this_thread().call->seconds; }
    Ticker ticker() const override;
    double seconds(Duration duration) override;
    std::string clock_domain() const override;
    Log* log() override;
    void provide_logs(std::function<Log*()> logs) override { logs_ = std::move(logs); }
    NoteType declare_note(const Table& fields, NoteShape shape) override;
    void publish(PublishedVariable variable) override;
    const PublishedVariable* published(std::size_t index) override;
    void serve_variables() override { serves_variables_ = true; }
    void rebind(const char* function, void* replacement) override;

private:
    explicit Runtime(std::unique_ptr<mca::Configuration> configuration);

    void* append(const Table& table, const void* row, std::size_t size) override;
    void start_modules();
    static void guard_forks();
    Ticker site_clock() const;
    void record_parameters();
    /// The id of the binary's record, and its base address. Zeros for code in no file.
    std::pair<std::uint32_t, std::uintptr_t> object_at(const void* address);
    void release(Thread& thread);
    template <class Action>
    void tell_modules(Action action);

    std::unique_ptr<mca::Configuration> configuration_;
    std::unique_ptr<Clock> clock_;
    Recording recording_;
    std::vector<LoadedObject> own_libraries_;
    std::function<Log*()> logs_;

    std::deque<RunningModule> modules_;
    bool exact_clock_ = false;
    bool serves_variables_ = false;
    pthread_key_t thread_end_{};

    std::recursive_mutex mutex_; ///< Keeps modules' members apart, and guards `objects_`.
    std::map<std::pair<std::string, std::uintptr_t>, std::uint32_t> objects_;

    /// Guards the rest. It is never held for long, so code that holds the loader's lock may take
    /// it.
    std::mutex threads_mutex_;
    std::deque<Thread> threads_;
    std::vector<Thread*> unused_threads_;
    bool paused_ = false;
    bool detouring_ = false;
    std::deque<PublishedVariable> published_;
};

} // namespace mpitap::runtime

/// Says once for the job why nothing will be recorded. Called by the entry library, too.
extern "C" void mpitap_decline(const char* reason) noexcept;
/// For the entry library: starts the runtime. Null if there is nothing to record.
extern "C" mpitap::Host* mpitap_start_host() noexcept;
extern "C" void mpitap_offer_probes(mpitap_probe* first, mpitap_probe* end) noexcept;
