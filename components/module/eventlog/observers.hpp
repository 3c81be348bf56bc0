// From the adapter's events to a thread's log.
#pragma once

#include "thread_log.hpp"

namespace mpitap::eventlog {

/// One site's calls.
struct Calls {
    void on(const Leave& call) const { log.add_call(site, call.began, call.ticks); }

    ThreadLog& log;
    std::uint32_t site;
};

/// The same for a site that polls.
struct Polls {
    void on(const Leave& call) { log.add_poll(site, state, call.began, call.ticks); }

    ThreadLog& log;
    std::uint32_t site;
    PollState state{};
};

/// What a thread's calls do, wherever they are made.
struct Details {
    void on(const Send& send) const { add(log, Detail::send, send.message); }
    void on(const Found& found) const { add(log, Detail::found, found.message); }
    void on(const Meet& meet) const {
        log.add_meet(*meet.communicator, meet.number, meet.bytes_sent, meet.bytes_received);
    }

    void on(const Begin& begin) const {
        using Role = Begin::Role;
        if (begin.role <= Role::partitioned_receive)
            log.add_post(begin.request, *begin.communicator, begin.peer, begin.tag,
                         begin.role != Role::receive);
        else
            log.add_begin(begin.request, begin.role == Role::send    ? Mark::begin_send
                                         : begin.role == Role::other ? Mark::begin_other
                                                                     : Mark::begin_partitioned);
    }

    void on(const End& end) const {
        if (end.peer != unknown32)
            log.add_end(Detail::arrived, end.request, end.peer, end.tag, end.bytes);
        else
            log.add_end(Detail::completed, end.request, 0, 0, 0);
    }

    void on(const Access& access) const {
        log.add(Detail::access, *access.window, access.target, access.bytes_sent,
                access.bytes_received);
    }

    void on(const Synchronize& event) const {
        if (event.step != Synchronize::Step::other)
            log.add(Detail::synchronize, *event.window, event.target,
                    static_cast<std::int64_t>(event.step), 0);
    }

    [[gnu::always_inline]] static void add(ThreadLog& log, Detail kind, const Message& message) {
        log.add(kind, *message.communicator, message.peer, message.tag, message.bytes);
    }

    ThreadLog& log;
};

/// For blocking receives only: the others have a Begin and an End.
struct Receives {
    void on(const Receive& receive) const { Details::add(log, Detail::receive, receive.message); }

    ThreadLog& log;
};

using Observers = ObserverList<Calls, Polls, Details, Receives>;

} // namespace mpitap::eventlog
