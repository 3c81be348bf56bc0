/// @file
/// The `module` framework: what runs inside the observed process.
///
/// When a thread first calls MPI from some line, each module that wants that kind of call is
/// shown the Site and may attach an observer: any object with `void on(const Event&)` members.
/// Only that thread calls the observer, so it needs no lock. Observers are the hot path: they
/// should not allocate, lock or make system calls, except the first time they meet something.
/// A module that throws is shown no more of that event and no new site, and the run says so.
#pragma once

#include <mpitap/host.hpp>
#include <mpitap/library.hpp>

#include <atomic>
#include <initializer_list>
#include <typeinfo>

struct mpitap_probe;

namespace mpitap {

/// The groups of MPI functions that a module can ask to be shown.
enum class Kind : std::uint8_t {
    setup,      ///< Starting and ending MPI.
    send,       ///< Blocking or not.
    receive,    ///< Blocking or not.
    exchange,   ///< MPI_Sendrecv and its kin, and starting persistent requests.
    probe,      ///< MPI_Probe and its kin.
    completion, ///< Waiting, testing, cancelling and freeing requests.
    collective,
    rma,        ///< Access and synchronisation.
    io,         ///< MPI_File_*
    management, ///< Making and freeing communicators, windows and persistent requests.
    local,      ///< The rest, which never waits for another rank.
};
/// Its values in a table, in order.
constexpr std::string_view words_of(Kind /*tag*/) {
    return "setup,send,receive,exchange,probe,completion,collective,rma,io,management,local";
}

/// A set of Kind.
class Kinds {
public:
    /// Just these.
    constexpr Kinds(std::initializer_list<Kind> kinds = {}) {
        for (const Kind kind : kinds)
            add(kind);
    }
    /// Every kind.
    static constexpr Kinds all() {
        Kinds every;
        every.bits_ = ~0U;
        return every;
    }
    /// Puts `kind` in the set.
    constexpr void add(Kind kind) { bits_ |= 1U << static_cast<unsigned>(kind); }
    /// Whether `kind` is in the set.
    constexpr bool has(Kind kind) const { return (bits_ >> static_cast<unsigned>(kind) & 1) != 0; }

private:
    unsigned bits_ = 0;
};

/// Lets an observer that samples, or that looks for a peak, pass over most events at next to no
/// cost. It may still be shown some of them. The module moves the limits as it goes.
struct Gates {
    using Limit = std::atomic<std::int64_t>;
    const Limit* enter_from = nullptr; ///< The earliest Enter::at.
    const Limit* post_from = nullptr;  ///< The least Post::depth.
};

/// One thread's view of one MPI call in the program's code.
class Site {
public:
    virtual ~Site() = default;

    /// Subscribes `observer` to every event for which it has an `on`. It must never move.
    template <class Observer>
    void observe(Observer& observer, const Gates& gates = {}) {
        [&]<class... Event>(EventList<Event...>) {
            (subscribe_to<Event>(observer, gates), ...);
        }(Events{});
    }

    /// Counts each Enter in `counter`. This and count_arrivals() are cheaper than an observer.
    virtual void count_entries(std::int64_t& counter) = 0;
    /// Adds the size of each Arrival to `bytes`.
    virtual void count_arrivals(std::int64_t& bytes) = 0;

    SiteId id{};
    Kind kind = Kind::local;
    std::string_view function{}; ///< The C spelling.
    /// Small and dense. A new thread takes over the number, and the sites, of one that ended.
    std::size_t thread = 0;

private:
    virtual void subscribe(std::size_t event, detail::Handler handler, void* observer,
                           const std::type_info& type, const Gates& gates) = 0;

    template <class Event, class Observer>
    void subscribe_to(Observer& observer, const Gates& gates) {
        if constexpr (requires(const Event& event) { observer.on(event); })
            subscribe(Events::index<Event>,
                      reinterpret_cast<detail::Handler>(
                          &detail::Packed<Event>::template receive<Observer>),
                      &observer, typeid(Observer), gates);
    }
};

/// A module in the tree may name its hottest observers so, as `mpitap::NAME::Observers` in its
/// observers.hpp. --enable-mca-direct then inlines them into the wrappers.
template <class... Observer>
using ObserverList = std::tuple<Observer*...>;

/// The MPI job, once it has started.
struct Job {
    std::int32_t rank;
    std::int32_t size;
    bool concurrent; ///< Several threads may be inside MPI at once.
};

/// No two of these members run at once.
class Module : public Component {
public:
    /// The calls to be shown. Those that no module wants cost as little as they can.
    virtual Kinds kinds() const = 0;

    /// Whether events must carry exact times.
    virtual bool needs_clock() const { return false; }

    /// Whether it is also shown the sites of calls made during a pause.
    virtual bool ignores_pauses() const { return false; }

    /// A thread is making its first call at `site`. This is where observers are attached.
    virtual void watch(Site& site) = 0;

    /// Before the library is asked to start MPI.
    virtual void before_start(Library& /*library*/) {}
    /// MPI has started, and the program has not yet been told.
    virtual void after_start(const Job& /*job*/) {}
    /// Not reached by a job that dies, so nothing may depend on it being recorded here.
    virtual void before_end() {}

    /// On the thread that called MPI_Pcontrol.
    virtual void set_paused(bool /*paused*/) {}
    /// On a thread that is ending. Another may then get its number.
    virtual void end_thread() {}
    /// A binary with probes (mpitap/probe.h) is being loaded. Those that get no hooks stay off.
    /// It may run beside the other members, and holds the loader's lock.
    virtual void offer_probes(mpitap_probe* /*first*/, mpitap_probe* /*end*/) {}
};

} // namespace mpitap
