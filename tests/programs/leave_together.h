/* Over TCP, MPICH 4.0 hangs if one rank finalizes while the other is still in a call. So the two
 * ranks of a job that is told its transports meet outside MPI first. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline void leave_together(int rank) {
    char name[64];
    if (getenv("UCX_TLS") == NULL)
        return;
    (void)snprintf(name, sizeof name, "done-%d-%d", getppid(), rank);
    if (symlink(".", name) != 0)
        abort();
    (void)snprintf(name, sizeof name, "done-%d-%d", getppid(), 1 - rank);
    while (unlink(name) != 0)
        usleep(200);
}
