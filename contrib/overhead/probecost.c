/* probecost ROUNDS [LIBRARY OFFSET...]: nanoseconds for one exchange through minimatch, as JSON.
 * An exchange reaches seven sites: three counters, a level, a region's two ends and an event.
 * With a library and offsets in it, the kernel counts the hits of the USDT probes there. */
#include "../minimatch/minimatch.h"
#include "floor.h"

#include <float.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EXCHANGES = 4000 };

static mm_endpoint* ends[2];
static long windows[2][8];
static long failures;

static void exchange(long loops) {
    while (loops-- > 0) {
        long arrived = -1;
        mm_receive receive = {.tag = (int)(loops & 7), .buffer = &arrived, .size = sizeof arrived};
        mm_post(ends[1], &receive);
        failures -= mm_send(ends[0], receive.tag, &loops, sizeof loops);
        failures -= mm_put(ends[0], 0, &loops, sizeof loops);
        mm_progress(ends[1]);
        failures += arrived != loops || windows[1][0] != loops;
    }
}

void sites_alone(long amount);

static void alone(long loops) {
    while (loops-- > 0)
        sites_alone(loops);
}

static int attach_uprobe(const char* library, const char* offset) {
    char type[16] = "";
    FILE* file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
    if (file == nullptr || fgets(type, sizeof type, file) == nullptr || fclose(file) != 0)
        return -1;
    struct perf_event_attr event = {.type = (uint32_t)strtoul(type, nullptr, 10),
                                    .size = sizeof event,
                                    .uprobe_path = (uintptr_t)library,
                                    .probe_offset = strtoull(offset, nullptr, 0)};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
}

int main(int argc, char** argv) {
    const long rounds = argc > 1 ? strtol(argv[1], nullptr, 10) : 0;
    if (rounds < 1) {
        (void)fprintf(stderr, "usage: probecost ROUNDS [LIBRARY OFFSET...]\n");
        return 2;
    }
    int attached = 1;
    for (int i = 3; i < argc; i++)
        attached = attached && attach_uprobe(argv[2], argv[i]) >= 0;
    if (!attached || mm_connect(ends, (void*[]){windows[0], windows[1]}, sizeof windows[0]) != 0) {
        perror("probecost");
        return 1;
    }
    double least = DBL_MAX, reads = DBL_MAX;
    exchange(EXCHANGES);
    counted(exchange, EXCHANGES);
    alone(1);
    counted(alone, EXCHANGES);
    for (long round = 0; round < rounds; round++) {
        keep_least(&least, nanoseconds(exchange, EXCHANGES) / EXCHANGES);
        keep_least(&reads, nanoseconds(two_clock_reads, 2000) / 2000);
    }
    printf("{\"counted\": %d, \"calls\": %ld, \"taken\": %f, \"floor\": %f}\n", EXCHANGES,
           EXCHANGES * (rounds + 2), least, reads);
    mm_close(ends[0]);
    mm_close(ends[1]);
    return failures != 0;
}
