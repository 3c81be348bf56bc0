#include "probes.h"

void from_c(void) {
    MPITAP_SCOPE(queue, drain);
    MPITAP_SET(queue, depth, 7);
    MPITAP_EVENT(queue, reset);
}
