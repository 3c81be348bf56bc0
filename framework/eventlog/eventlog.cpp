// mpitap/eventlog.h
#include "framework/eventlog/sources.hpp"

#include <mpitap/eventlog.h>
#include <mpitap/trace_wording.hpp>

namespace {

using namespace mpitap;
using trace::Event;
using Type = Event::Type;

thread_local std::string last_error;

template <class Result>
Result or_else(Result failure, auto action) noexcept {
    try {
        return action();
    } catch (const std::exception& error) {
        last_error = error.what();
        return failure;
    }
}

mpitap_log& opened(mpitap_log* log) {
    if (log == nullptr)
        throw std::runtime_error("the log is not open");
    return *log;
}

Event unpack(const mpitap_event* event) {
    static_assert(sizeof(Event) <= sizeof *event);
    return store::load<Event>(reinterpret_cast<const char*>(event));
}

std::int64_t integer_of(mpitap_log& log, const Event& event, mpitap_integer_field field) {
    const auto of_detail = [&](std::int64_t value) {
        return event.is_detail() && value != unknown32 ? value : unknown;
    };
    switch (field) {
    case MPITAP_RANK:
        return log.stream_of(event).rank;
    case MPITAP_THREAD:
        return log.stream_of(event).thread;
    case MPITAP_PEER:
        return of_detail(event.peer);
    case MPITAP_TAG:
        return event.type != Type::synchronize ? of_detail(event.tag) : unknown;
    case MPITAP_BYTES:
        return of_detail(event.bytes);
    case MPITAP_REQUEST:
        return of_detail(event.request);
    case MPITAP_COMMUNICATOR:
        return event.communicator != 0 ? event.communicator : unknown;
    case MPITAP_CALLS:
        return event.type <= Type::polls || event.type == Type::loss ? event.count : unknown;
    }
    return unknown;
}

std::string text_of(mpitap_log& log, const Event& event, mpitap_text_field field) {
    if (field == MPITAP_TYPE)
        return std::string(wording::type_of(event));
    if (event.type == Type::note && field != MPITAP_SITE) {
        const trace::Note note = log.note_of(event);
        return field == MPITAP_NAME ? std::string(note.name) : wording::content(note);
    }
    if (event.type > Type::end)
        return {};
    if (field == MPITAP_TEXT)
        return event.is_detail() ? wording::detail(event, log.communicator_of(event)) : "";
    const trace::Place place = log.place_of(event);
    return std::string(field == MPITAP_NAME ? place.function : place.site);
}

} // namespace

const char* mpitap_log_error() {
    return last_error.c_str();
}

mpitap_log* mpitap_log_open(const char* run_directory) {
    return or_else<mpitap_log*>(nullptr,
                                [&] { return eventlog::open_run(run_directory).release(); });
}

mpitap_log* mpitap_log_open_own() {
    return or_else<mpitap_log*>(nullptr, [] { return eventlog::open_own().release(); });
}

void mpitap_log_close(mpitap_log* log) {
    delete log;
}

int mpitap_log_resize(mpitap_log* log, size_t bytes) {
    return or_else(-1, [&] {
        opened(log).resize(bytes);
        return 0;
    });
}

ptrdiff_t mpitap_log_read(mpitap_log* log, mpitap_event* events, size_t room) {
    return or_else<ptrdiff_t>(-1, [&] {
        opened(log).texts.clear();
        const std::vector<Event> batch = log->read(room);
        for (const Event& event : batch)
            std::memcpy(events++, &event, sizeof event);
        return std::ssize(batch);
    });
}

int64_t mpitap_log_lost(mpitap_log* log) {
    return or_else<int64_t>(-1, [&] { return opened(log).lost(); });
}

int64_t mpitap_event_integer(mpitap_log* log, const mpitap_event* event,
                             mpitap_integer_field field) {
    return or_else(unknown, [&] { return integer_of(opened(log), unpack(event), field); });
}

double mpitap_event_seconds(mpitap_log* log, const mpitap_event* event, mpitap_time_field field) {
    return or_else(std::numeric_limits<double>::quiet_NaN(), [&] {
        return opened(log).seconds(field == MPITAP_BEGAN ? unpack(event).began
                                                         : unpack(event).ended);
    });
}

const char* mpitap_event_text(mpitap_log* log, const mpitap_event* event, mpitap_text_field field) {
    return or_else<const char*>(nullptr, [&] {
        return opened(log).texts.emplace_back(text_of(*log, unpack(event), field)).c_str();
    });
}
