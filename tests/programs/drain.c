/* With no argument: makes 20000 sends to itself, draining its own small log as it goes. With one:
 * reads that run. Either way it prints what it saw. */
#include <mpi.h>
#include <mpitap/eventlog.h>
#include <stdio.h>
#include <string.h>

static long sends, bytes, backwards;
static char last[200];

static void drain(mpitap_log* log) {
    static double latest;
    mpitap_event events[50];
    for (ptrdiff_t count; (count = mpitap_log_read(log, events, 50)) > 0;)
        for (const mpitap_event* event = events; event < events + count; event++) {
            if (strcmp(mpitap_event_text(log, event, MPITAP_TYPE), "send") != 0)
                continue;
            sends++;
            bytes += mpitap_event_integer(log, event, MPITAP_BYTES);
            backwards += mpitap_event_seconds(log, event, MPITAP_BEGAN) < latest;
            latest = mpitap_event_seconds(log, event, MPITAP_ENDED);
            (void)snprintf(last, sizeof last, "%s %s %s",
                           mpitap_event_text(log, event, MPITAP_NAME),
                           mpitap_event_text(log, event, MPITAP_SITE),
                           mpitap_event_text(log, event, MPITAP_TEXT));
        }
}

int main(int argc, char** argv) {
    mpitap_log* log = argc > 1 ? mpitap_log_open(argv[1]) : mpitap_log_open_own();
    if (log == nullptr)
        return printf("%s\n", mpitap_log_error()) < 0;
    if (argc == 1) {
        char out[4] = "", in[4];
        if (mpitap_log_resize(log, 1) == 0 || mpitap_log_resize(log, 16 << 10) != 0)
            return 1;
        MPI_Init(&argc, &argv);
        for (int i = 0; i < 20000; i++) {
            MPI_Sendrecv(out, i % 4, MPI_CHAR, 0, 7, /* SITE exchange */
                         in, 4, MPI_CHAR, 0, 7, MPI_COMM_SELF, MPI_STATUS_IGNORE);
            if (i % 333 == 0)
                drain(log);
        }
        MPI_Finalize();
    }
    drain(log);
    printf("%ld sends, %ld bytes, %ld lost, %ld backwards; %s\n", sends, bytes,
           (long)mpitap_log_lost(log), backwards, last);
    mpitap_log_close(log);
    return 0;
}
