/* A library with probes, for loading late. */
#include <mpitap/probe.h>

MPITAP_DECLARE_COUNTER(plugin, work, "units", "Work that was done");
MPITAP_DECLARE_LEVEL(plugin, busy, "threads", "Threads that are at work");
MPITAP_DECLARE_EVENT(plugin, done, "", "A piece of work ended", "piece %ld");
MPITAP_DECLARE_EVENT(plugin, odd, "", "Has a format that cannot be put off", "%m");

void* work(void* pieces) {
    MPITAP_ADJUST(plugin, busy, 1);
    for (long piece = 0; piece < (long)pieces; piece++) {
        MPITAP_COUNT(plugin, work, 2);
        MPITAP_EVENT(plugin, done, piece);
    }
    MPITAP_EVENT(plugin, odd);
    MPITAP_ADJUST(plugin, busy, -1);
    return nullptr;
}
