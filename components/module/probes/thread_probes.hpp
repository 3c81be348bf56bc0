// What one thread records for the probes that it reaches.
#pragma once

#include "arguments.hpp"
#include "rows.hpp"

#include <mpitap/host.hpp>
#include <mpitap/totals.hpp>

#include <atomic>
#include <deque>
#include <utility>

namespace mpitap::probes {

/// A probe's rows, one for each thread.
struct ProbeTotals {
    Totals<Counter> counters;
    Totals<Region> regions;
};

/// One that is on, for all its sites in all binaries.
struct Probe {
    Name name;
    Text unit{};
    bool is_region = false;
    Level* level = nullptr;
    std::optional<Arguments> arguments{};
    Text format{};
    NoteType note{}, end_note{};
    ProbeTotals* totals = nullptr;
};

/// A thread's own part of a probe. Only the members for its kind are set.
struct Part {
    const Probe& probe;
    Counter* counter = nullptr;
    Region* region = nullptr;
    std::size_t open = 0;     ///< How many of the thread's frames are this region's.
    std::size_t too_deep = 0; ///< How many more did not get a frame.
    bool timed = false;       ///< One of those frames is taking its inclusive time.
    std::vector<Occurrence*> latest{};
    std::size_t next = 0; ///< Of those, the one to overwrite.
};

class ThreadProbes {
public:
    /// For the calling thread. `keep` is how many occurrences of each event stay.
    ThreadProbes(Host& host, std::size_t keep)
        : host_(host), ticker_(host.ticker()), log_(host.log()), in_mpi_(host.time_in_mpi()),
          number_(static_cast<std::int32_t>(host.thread())), keep_(keep) {}

    void show_level(const Part& part, std::int64_t value) {
        if (log_ != nullptr)
            log_->note(part.probe.note, ticker_(), value);
    }

    [[gnu::always_inline]] void print(Part& part, std::va_list arguments) {
        if (part.next == part.latest.size()) [[unlikely]]
            wrap_or_grow(part);
        Occurrence& row = *part.latest[part.next++];
        std::atomic_ref(row.number).store(0, std::memory_order_relaxed);
        const std::size_t size = part.probe.arguments->store(row.message, arguments);
        const std::int64_t now = row.at.ticks = ticker_();
        add_to(part.counter->value, 1);
        std::atomic_ref(row.number).store(++part.counter->hits, std::memory_order_release);
        if (log_ != nullptr)
            log_->add_note(part.probe.note, now, row.message.arguments.data(), size);
    }

    void enter(Part& part, bool paused);
    void leave(Part& part);
    void leave_all();

    std::vector<Part*> by_slot;
    std::deque<Part> parts;

private:
    struct Entered {
        Frame* frame;
        Part* part = nullptr;
        Region* sums = nullptr;
    };

    void wrap_or_grow(Part& part);
    void pop(std::int64_t now);

    Host& host_;
    Ticker ticker_;
    Log* log_;
    const Duration& in_mpi_;
    std::int32_t number_;
    std::size_t keep_;
    std::vector<Entered> stack_;
    std::size_t depth_ = 0;
    Region uncounted_; ///< For the regions entered in a pause.
};

} // namespace mpitap::probes
