/**
 * @file
 * Reading event logs from C: a finished run's, or the calling thread's own while it runs. Link with
 * `pkg-config --libs mpitap-eventlog`. docs/reading-logs.md is the guide.
 *
 * Events are taken in batches, and nothing is formatted until it is asked for. A handle is for one
 * thread at a time.
 */
#ifndef MPITAP_EVENTLOG_H
#define MPITAP_EVENTLOG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** An open log. */
typedef struct mpitap_log mpitap_log;

/** Valid, like any text that is asked of it, until the next read or the close. */
typedef struct {
    int64_t opaque[16];
} mpitap_event;

/** For mpitap_event_integer(). */
typedef enum {
    MPITAP_RANK,
    MPITAP_THREAD,
    MPITAP_PEER, /**< A rank of the world; -1 is any, -2 none, -3 in another job. */
    MPITAP_TAG,  /**< -1 is any. */
    MPITAP_BYTES,
    MPITAP_REQUEST,      /**< Joins a request's start to its end; 0 if there is none. */
    MPITAP_COMMUNICATOR, /**< The same on every member. */
    MPITAP_CALLS         /**< How many polls were merged, or how many events are lost. */
} mpitap_integer_field;

/** For mpitap_event_seconds(). */
typedef enum { MPITAP_BEGAN, MPITAP_ENDED } mpitap_time_field;

/** For mpitap_event_text(). */
typedef enum {
    /** call, polls or unfinished; one of the details that follow a call: send, post, receive,
     * found, collective, access, synchronize, start or end; or note, flush, loss or pause. */
    MPITAP_TYPE,
    MPITAP_NAME, /**< The MPI function, or a note's name. */
    MPITAP_SITE,
    MPITAP_TEXT /**< A detail or a note in words. */
} mpitap_text_field;

/** For a field that an event does not have. */
#define MPITAP_NONE INT64_MIN

/** Why the calling thread's last call here failed. */
const char* mpitap_log_error(void);

/** All ranks of a run, in the order of time. Null on failure. */
mpitap_log* mpitap_log_open(const char* run_directory);

/** The calling thread's own log, from its oldest event. Null if it has none. */
mpitap_log* mpitap_log_open_own(void);

/** Frees the handle, with its events and texts. */
void mpitap_log_close(mpitap_log* log);

/** Changes module_eventlog_size for the thread's own log. Returns 0, or -1 on failure. */
int mpitap_log_resize(mpitap_log* log, size_t bytes);

/**
 * Takes up to `room` events, and returns how many: 0 if there are no more for now, -1 on failure.
 * With module_eventlog_full=drop, taking the thread's own events makes room for more.
 */
ptrdiff_t mpitap_log_read(mpitap_log* log, mpitap_event* events, size_t room);

/** How many events were dropped or overwritten so far. */
int64_t mpitap_log_lost(mpitap_log* log);

/** MPITAP_NONE if the event has no such field. */
int64_t mpitap_event_integer(mpitap_log* log, const mpitap_event* event,
                             mpitap_integer_field field);

/** Since the job's first event; for the thread's own log, since its rank's. */
double mpitap_event_seconds(mpitap_log* log, const mpitap_event* event, mpitap_time_field field);

/** Empty if the event has none. Null on failure. */
const char* mpitap_event_text(mpitap_log* log, const mpitap_event* event, mpitap_text_field field);

#ifdef __cplusplus
}
#endif

#endif
