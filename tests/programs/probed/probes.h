/* Shared by a C file and two C++ files, so that inline functions and templates meet in linking. */
#pragma once

#include <mpitap/probe.h>

MPITAP_DECLARE_COUNTER(queue, pushed, "items", "Items that were pushed");
MPITAP_DECLARE_COUNTER(cache, misses, "lookups", "Lookups that found nothing");
MPITAP_DECLARE_LEVEL(queue, depth, "items", "Items that are waiting");
MPITAP_DECLARE_REGION(queue, drain, "Emptying the queue");
MPITAP_DECLARE_EVENT(queue, overflow, "", "An item did not fit", "item %d of %s, %.2f full");
MPITAP_DECLARE_EVENT(queue, reset, "", "The queue was cleared", "cleared");

#ifdef __cplusplus
extern "C" {
#endif
extern int evaluations;
void from_c(void);
void from_other_file(void);
#ifdef __cplusplus
}

inline void push(int items) {
    MPITAP_COUNT(queue, pushed, (++evaluations, items));
    MPITAP_ADJUST(queue, depth, items);
}

template <int Items>
[[gnu::noinline]] void drain() {
    MPITAP_SCOPE(queue, drain);
    MPITAP_ADJUST(queue, depth, -Items);
    MPITAP_COUNT(cache, misses, 1);
}
#endif
