// Switches on the probes of mpitap/probe.h, and is what their sites call.
#include "thread_probes.hpp"

#include <mpitap/module.hpp>
#include <mpitap/pattern.hpp>
#include <mpitap/probe_text.hpp>

#define MPITAP_PROBES MPITAP_OUT
#include <mpitap/probe.h>

#include <cerrno>
#include <map>
#include <pthread.h>

namespace mpitap::probes {
namespace {

constexpr std::array parameters{
    Parameter{.name = "select",
              .type = Parameter::Type::list,
              .default_value = "all",
              .level = 1,
              .help = "The probes to switch on: groups, GROUP.NAME, or patterns of either; with ^ "
                      "first, those to leave off. Narrow it to lower the cost."},
    Parameter{.name = "keep",
              .type = Parameter::Type::integer,
              .default_value = "64",
              .minimum = "1",
              .maximum = "1000000",
              .level = 3,
              .help = "How many of each event's latest occurrences on each thread probes.events "
                      "shows. To have them all, select the eventlog module instead."},
};

/// The calling thread's parts, with nothing in between.
struct Hot {
    Part* const* by_slot;
    std::size_t slots;
    ThreadProbes* thread;
    bool busy; ///< In our own work, which may itself reach a probe, as in an allocator.
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Hot hot{};
constinit std::atomic<bool> is_paused = false;

struct Busy {
    Busy() { hot.busy = true; }
    ~Busy() { hot.busy = false; }
};

class Probes;
Probes* instance = nullptr;

Part* meet(std::size_t slot) noexcept;

[[gnu::always_inline]] inline Part* known_part(const mpitap_probe* probe) {
    return probe->slot < hot.slots ? hot.by_slot[probe->slot] : nullptr;
}

/// Runs `action` on the thread's part of `probe`. Nothing may be thrown into the program.
[[gnu::always_inline]] inline void with_part(const mpitap_probe* probe, auto action) noexcept {
    Part* part = known_part(probe);
    if (hot.busy || (part == nullptr && (part = meet(probe->slot)) == nullptr)) [[unlikely]]
        return;
    try {
        const Busy busy;
        action(*part);
    } catch (const std::bad_alloc&) {
        // This one hit is lost.
    }
}

void hit(Counter& counter, std::int64_t amount) {
    add_to(counter.value, amount);
    ++counter.hits;
}

[[gnu::noinline]] void count_slowly(const mpitap_probe* probe, std::int64_t amount) noexcept {
    if (!is_paused)
        with_part(probe, [&](Part& part) { hit(*part.counter, amount); });
}

void count(const mpitap_probe* probe, std::int64_t amount) noexcept {
    const Part* part = known_part(probe);
    if (part == nullptr || is_paused.load(std::memory_order_relaxed)) [[unlikely]]
        return count_slowly(probe, amount);
    hit(*part->counter, amount);
}

template <bool Relative>
void change_level(const mpitap_probe* probe, std::int64_t value) noexcept {
    with_part(probe, [&](Part& part) {
        Level& level = *part.probe.level;
        if constexpr (Relative)
            value += std::atomic_ref(level.value).fetch_add(value, std::memory_order_relaxed);
        else
            std::atomic_ref(level.value).store(value, std::memory_order_relaxed);
        const std::atomic_ref peak(level.peak);
        for (std::int64_t seen = peak.load(std::memory_order_relaxed);
             seen < value && !peak.compare_exchange_weak(seen, value, std::memory_order_relaxed);)
            continue;
        if (!is_paused.load(std::memory_order_relaxed))
            hot.thread->show_level(part, value);
    });
}

void cross_region(const mpitap_probe* probe, std::int64_t direction) noexcept {
    with_part(probe, [&](Part& part) {
        if (direction > 0)
            hot.thread->enter(part, is_paused.load(std::memory_order_relaxed));
        else
            hot.thread->leave(part);
    });
}

void print(const mpitap_probe* probe, ...) noexcept { // NOLINT(cert-dcl50-cpp): called from C.
    if (is_paused.load(std::memory_order_relaxed))
        return;
    std::va_list arguments;
    va_start(arguments, probe);
    with_part(probe, [&](Part& part)
                         __attribute__((always_inline)) { hot.thread->print(part, arguments); });
    va_end(arguments);
}

class Probes final : public Module {
public:
    explicit Probes(const Context& context)
        : host_(*context.host), selected_(context.parameters.list("select")),
          keep_(static_cast<std::size_t>(context.parameters.integer("keep"))) {
        instance = this;
        const auto unlock = [] { instance->mutex_.unlock(); };
        pthread_atfork([] { instance->mutex_.lock(); }, unlock, unlock);
    }

    /// So that every call is timed, for the regions around it.
    Kinds kinds() const override { return Kinds::all(); }
    bool needs_clock() const override { return true; }
    void watch(Site& /*site*/) override {}

    void set_paused(bool paused) override { is_paused = paused; }

    void end_thread() override {
        if (hot.thread != nullptr)
            hot.thread->leave_all();
        hot = {};
    }

    void offer_probes(mpitap_probe* first, mpitap_probe* end) override {
        const Busy busy;
        host_.record_even_without_mpi();
        // Each of the binary's files that declares a probe has left a copy.
        std::map<std::array<std::string_view, 3>, Copies> by_name;
        for (mpitap_probe& probe : std::span(first, end))
            if (const char* field = probe.text) { // Otherwise it is a linker's padding.
                const auto text = ProbeText::from([&] {
                    return std::string_view(std::exchange(field, field + std::strlen(field) + 1));
                });
                Copies& copies = by_name
                                     .try_emplace({text.kind, text.group, text.name},
                                                  Copies{text, {probe.text, field}})
                                     .first->second;
                copies.all.push_back(&probe);
                copies.always_on |= probe.add != nullptr;
                copies.agree &= text.format == copies.text.format;
            }
        for (const auto& [name, copies] : by_name)
            if (const auto slot = slot_for(copies))
                for (mpitap_probe* probe : copies.all)
                    switch_on(*probe, *slot, copies.text.kind);
    }

    Part& add_part(std::size_t slot) {
        const std::size_t number = host_.thread();
        if (hot.thread == nullptr) {
            auto made = std::make_unique<ThreadProbes>(host_, keep_);
            const std::scoped_lock lock(mutex_);
            hot.thread = threads_.try_emplace(number, std::move(made)).first->second.get();
        }
        ThreadProbes& thread = *hot.thread;
        const std::scoped_lock lock(mutex_);
        thread.by_slot.resize(probes_.size());
        hot.by_slot = thread.by_slot.data();
        hot.slots = thread.by_slot.size();
        if (thread.by_slot[slot] == nullptr)
            thread.by_slot[slot] = &thread.parts.emplace_back(new_part(probes_[slot]));
        return *thread.by_slot[slot];
    }

private:
    struct Copies {
        ProbeText text;
        std::string whole; ///< All of the text.
        std::vector<mpitap_probe*> all{};
        bool always_on = false;
        bool agree = true;
    };

    struct Known {
        Declared* row;
        std::optional<std::size_t> slot{};
    };

    Part new_part(const Probe& probe) {
        const auto [group, name] = probe.name;
        if (probe.level != nullptr)
            return {probe};
        if (probe.is_region)
            return {.probe = probe,
                    .region = &probe.totals->regions.add(
                        host_.add_row(regions_table, Region{group, name}))};
        return {probe, &probe.totals->counters.add(
                           host_.add_row(counters_table, Counter{group, name, probe.unit}))};
    }

    void publish(const ProbeText& text, const Probe& probe) {
        using enum VariableClass;
        const auto about = [&](VariableClass variable_class, std::string_view unit,
                               VariableType type = VariableType::uint64) {
            return PerformanceVariable{
                std::string("mpitap_probes_").append(text.group).append("_").append(text.name),
                variable_class, std::string(text.description), std::string(unit), type};
        };
        const auto suffixed = [](PerformanceVariable variable, std::string_view suffix) {
            variable.name += suffix;
            return variable;
        };
        if (Level* shared = probe.level) {
            const auto reader = [](std::int64_t& cell) {
                return [&cell] {
                    const std::int64_t value = std::atomic_ref(cell).load();
                    return value != unknown ? static_cast<double>(value) : 0;
                };
            };
            // Real, as a level may be negative.
            host_.publish({about(level, text.unit, VariableType::real), reader(shared->value)});
            host_.publish({suffixed(about(highwatermark, text.unit, VariableType::real), "_peak"),
                           reader(shared->peak)});
        } else if (probe.is_region) {
            Totals<Region>& rows = probe.totals->regions;
            host_.publish(
                rows.variable(suffixed(about(counter, "calls"), "_calls"), &Region::calls));
            host_.publish({about(timer, "seconds", VariableType::real), [this, &rows] {
                               return host_.seconds({rows.sum([](Region& row) -> std::int64_t& {
                                   return row.seconds.ticks;
                               })});
                           }});
        } else {
            host_.publish(
                probe.totals->counters.variable(about(counter, text.unit), &Counter::value));
        }
    }

    /// Nothing if it stays off.
    std::optional<std::size_t> slot_for(const Copies& copies) {
        const ProbeText& text = copies.text;
        const std::string full_name = std::string(text.group) + "." += text.name;
        const Name name{host_.text(text.group), host_.text(text.name)};
        auto [known, is_new] = known_.try_emplace(copies.whole);
        auto& [row, slot] = known->second;
        if (is_new)
            row = &host_.add_row(declared_table,
                                 Declared{name.group, name.name, host_.text(text.kind),
                                          host_.text(text.unit), host_.text(text.description)});
        if (!copies.always_on && !chosen(selected_, {std::string(text.group), full_name}))
            return std::nullopt;
        try {
            if (!copies.agree)
                throw std::invalid_argument("it is declared with two formats");
            if (!slot) {
                Probe probe = describe(text, name, full_name);
                new_part(probe); // So that it reads as zero if it is never reached.
                publish(text, probe);
                const std::scoped_lock lock(mutex_);
                slot = probes_.size();
                probes_.push_back(std::move(probe));
                row->on = true;
            }
        } catch (const std::invalid_argument& error) {
            host_.warn("probe " + full_name + " stays off: " + error.what());
            return std::nullopt;
        }
        return slot;
    }

    Probe describe(const ProbeText& text, const Name& name, std::string_view full_name) {
        Probe probe{name, host_.text(text.unit), text.kind == "region"};
        probe.totals = &totals_.emplace_back();
        const auto note = [&](NoteShape shape, std::initializer_list<Column> columns) {
            return host_.declare_note({full_name, text.description, columns}, shape);
        };
        if (text.kind == "level") {
            probe.level = &host_.add_row(levels_table, Level{name.group, name.name, probe.unit});
            probe.note = note(NoteShape::level, {{"value", Cell::int64, Rule::max, text.unit}});
        } else if (probe.is_region) {
            probe.note = note(NoteShape::begin, {});
            probe.end_note = note(NoteShape::end, {});
        } else if (text.kind == "event") {
            probe.arguments.emplace(text.format);
            probe.format = host_.text(text.format);
            probe.note = note(NoteShape::instant, {{.name = "message",
                                                    .cell = Cell::printed,
                                                    .rule = Rule::max,
                                                    .words = text.format}});
        }
        return probe;
    }

    static void switch_on(mpitap_probe& probe, std::size_t slot, std::string_view kind) {
        probe.slot = slot;
        probe.set = change_level<false>;
        probe.print = print;
        // Last, as it is the flag.
        std::atomic_ref(probe.add).store(kind == "level"    ? change_level<true>
                                         : kind == "region" ? cross_region
                                                            : count,
                                         std::memory_order_release);
    }

    Host& host_;
    const Parameters::List& selected_;
    std::size_t keep_;
    std::map<std::string, Known> known_;
    std::deque<ProbeTotals> totals_;

    std::mutex mutex_; ///< Guards the rest.
    std::deque<Probe> probes_;
    std::map<std::size_t, std::unique_ptr<ThreadProbes>> threads_;
};

Part* meet(std::size_t slot) noexcept {
    const int error = errno;
    Part* part = nullptr;
    try {
        const Busy busy;
        part = &instance->add_part(slot);
    } catch (const std::exception&) {
        // With no memory for a row, the hit is lost.
    }
    errno = error;
    return part;
}

} // namespace
} // namespace mpitap::probes

MPITAP_COMPONENT(module, probes){.version = MPITAP_VERSION,
                                 .description = "Counters, levels, regions and events in libraries",
                                 .priority = 30,
                                 .parameters = mpitap::probes::parameters,
                                 .tables = mpitap::probes::tables,
                                 .create = mpitap::create<mpitap::probes::Probes>};
