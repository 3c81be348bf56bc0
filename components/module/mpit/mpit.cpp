// Records MPI_T's variables, and has the program's MPI_T calls show mpitap's own.
#include "queue_lengths.hpp"
#include "recorded.hpp"

#include <mpitap/budget.hpp>
#include <mpitap/pattern.hpp>

namespace mpitap::mpit {
namespace {

constexpr std::array parameters{
    Parameter{.name = "variables",
              .type = Parameter::Type::list,
              .default_value = "^mpitap_*",
              .level = 1,
              .help = "The performance variables to record, by name or pattern; with ^ first, "
                      "those to leave out. 'mpitap vars' lists the library's. Choose all to have "
                      "mpitap's own counters in the event log too."},
    Parameter{.name = "budget",
              .type = Parameter::Type::integer,
              .default_value = "1",
              .minimum = "1",
              .maximum = "100",
              .level = 4,
              .help = "The percentage of the run time that sampling may take. Raise it to catch "
                      "short peaks, or for finer curves in the event log."},
};

class OwnGauge final : public Gauge {
public:
    explicit OwnGauge(const PublishedVariable& variable) : variable_(variable) {}

    bool read(std::vector<double>& values) override {
        const auto value = variable_.read();
        values.assign(1, value.value_or(not_read));
        return value.has_value();
    }

private:
    const PublishedVariable& variable_;
};

class Mpit final : public Module, ObjectWatcher {
public:
    explicit Mpit(const Context& context)
        : host_(*context.host), patterns_(context.parameters.list("variables")),
          budget_(host_, context.parameters.integer("budget")) {
        host_.serve_variables();
    }

    Kinds kinds() const override { return Kinds::all(); }
    bool needs_clock() const override { return true; }
    /// Objects are bound in the call that makes them, even then.
    bool ignores_pauses() const override { return true; }

    void before_start(Library& library) override {
        if (std::exchange(library_, &library) == nullptr)
            library.watch_objects(*this);
        library.prepare_to_count();
    }

    void after_start(const Job& /*job*/) override {
        const std::scoped_lock lock(mutex_);
        queues_.start(*library_);
        for (const PerformanceVariable& variable : tool().performance_variables())
            offer(variable, Source::library);
        for (auto& [key, offered] : offered_)
            if (offered.recorded && offered.source == Source::library &&
                offered.recorded->about().binding == VariableBinding::none)
                offered.recorded->attach(nullptr, tool().bind(offered.recorded->about(), nullptr));
        running_ = true;
        controls_are_stale_ = true;
        update_controls();
        if (controls_.empty())
            host_.warn("mpit.controls is empty: this MPI library's MPI_T cannot be read");
        sample();
    }

    void before_end() override {
        const std::scoped_lock lock(mutex_);
        controls_are_stale_ = true; // The library opens some of its parts only when they are used.
        sample();
        running_ = false;
        queues_.end();
        for (auto& [key, offered] : offered_)
            if (offered.recorded && offered.source == Source::library)
                offered.recorded->detach_all();
        warn_of_unmatched_patterns();
    }

    void set_paused(bool paused) override {
        const std::scoped_lock lock(mutex_);
        sample();
        paused_ = paused;
    }

    /// Local calls change little, and some of them any thread may make at any time. MPI_Abort may
    /// come from a signal handler.
    void watch(Site& site) override {
        if (site.function == "MPI_T_cvar_write")
            site.observe(writes_);
        else if (site.kind != Kind::local && site.kind != Kind::setup)
            site.observe(*this, {.enter_from = budget_.due()});
    }

    // Before a call, in case it never returns; after it, in case it is the last.
    void on(const Enter& call) { sample_if_due(call.at); }
    void on(const Leave& call) {
        if (has_new_objects_.load(std::memory_order_relaxed)) [[unlikely]] {
            const std::scoped_lock lock(mutex_);
            bind_new_objects();
        }
        sample_if_due(call.began + call.ticks);
    }

private:
    struct Writes {
        void on(const Leave& /*call*/) {
            module.controls_are_stale_ = true;
            module.budget_.spend(module.host_.now(), module.mutex_,
                                 [&] { module.update_controls(); });
        }
        Mpit& module;
    };

    struct Entry {
        Source source;
        std::unique_ptr<Recorded> recorded; ///< Null unless it is chosen.
    };

    void made(const Communicator& object, VariableBinding kind) override {
        const std::scoped_lock lock(new_objects_mutex_);
        new_objects_.emplace_back(&object, kind);
        has_new_objects_ = true;
    }

    void closing(const Communicator& object) override {
        const std::scoped_lock lock(mutex_);
        bind_new_objects();
        for (Recorded* variable : recorded_)
            variable->detach(&object, !paused_);
    }

    ToolInterface& tool() { return library_->tool_interface(); }

    /// Null if it is not chosen, or if the rank already has one of this name and class.
    Recorded* offer(const PerformanceVariable& about, Source source) {
        const auto [place, is_new] =
            offered_.try_emplace({about.name, about.variable_class}, Entry{source, nullptr});
        if (!is_new)
            return nullptr;
        Offered& row = host_.add_row(
            catalog_table, Offered{host_.text(about.name), host_.text(about.description),
                                   about.variable_class, about.type, about.binding, source});
        if (!chosen(patterns_, {about.name}))
            return nullptr;
        place->second.recorded = std::make_unique<Recorded>(host_, about, row);
        return recorded_.emplace_back(place->second.recorded.get());
    }

    void bind_new_objects() {
        std::unique_lock lock(new_objects_mutex_);
        const auto objects = std::exchange(new_objects_, {});
        has_new_objects_ = false;
        lock.unlock();
        for (const auto& [object, kind] : objects)
            for (Recorded* variable : recorded_)
                if (running_ && variable->about().binding == kind)
                    variable->attach(object, tool().bind(variable->about(), object));
    }

    void sample_if_due(std::int64_t at) {
        if (!paused_.load(std::memory_order_relaxed))
            budget_.spend(at, mutex_, [&] { sample(); });
    }

    void sample() {
        if (!running_)
            return;
        // A library with probes may be loaded at any time.
        for (; const PublishedVariable* own = host_.published(own_offered_); ++own_offered_)
            if (Recorded* variable = offer(own->about, Source::mpitap))
                variable->attach(nullptr, std::make_unique<OwnGauge>(*own));
        bind_new_objects();
        queues_.sample(records_unexpected_);
        const std::int64_t now = host_.now();
        for (Recorded* variable : recorded_)
            variable->sample(now, !paused_);
        update_controls();
    }

    void update_controls() {
        if (!running_ || !controls_are_stale_.exchange(false))
            return;
        // Open MPI's launcher passes these as variables, and `mpitap run` the agents. No two runs
        // agree.
        const Parameters::List job_addresses{"*_jobid", "orte_*_uri", "orte_jobfam_session_dir",
                                             "orte_fork_agent", "odls_base_exec_agent"};
        for (const ControlVariable& control : tool().control_variables())
            if (control.value && !chosen(job_addresses, {control.name})) {
                const Control row{host_.text(control.name), host_.text(*control.value)};
                Control*& kept = controls_[row.name];
                if (kept == nullptr)
                    kept = &host_.add_row(controls_table, row);
                kept->value = row.value;
            }
    }

    void warn_of_unmatched_patterns() {
        if (patterns_.empty() || patterns_.front().starts_with('^'))
            return;
        for (const std::string& pattern : patterns_)
            if (std::ranges::none_of(offered_, [&](const auto& each) {
                    return chosen({pattern}, {each.first.first});
                }))
                host_.warn("module_mpit_variables: no performance variable matches '" + pattern +
                           "'; the table mpit.catalog has those that there are");
    }

    Host& host_;
    const Parameters::List& patterns_;
    const bool records_unexpected_ = chosen(patterns_, {QueueLengths::unexpected_name});
    Library* library_ = nullptr;
    Budget budget_;
    QueueLengths queues_{host_};
    Writes writes_{*this};
    std::atomic<bool> paused_ = false, controls_are_stale_ = false, has_new_objects_ = false;

    std::mutex new_objects_mutex_; ///< Guards the next one. Nothing is called under it.
    std::vector<std::pair<const Communicator*, VariableBinding>> new_objects_;

    std::mutex mutex_; ///< Guards the rest.
    bool running_ = false;
    std::map<std::pair<std::string, VariableClass>, Entry> offered_;
    std::vector<Recorded*> recorded_;
    std::size_t own_offered_ = 0;
    std::map<Text, Control*> controls_;
};

} // namespace
} // namespace mpitap::mpit

MPITAP_COMPONENT(module, mpit){.version = MPITAP_VERSION,
                               .description = "MPI_T variables: the library's, and mpitap's own",
                               .priority = 20,
                               .parameters = mpitap::mpit::parameters,
                               .tables = mpitap::mpit::tables,
                               .create = mpitap::create<mpitap::mpit::Mpit>};
