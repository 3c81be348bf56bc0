/* LTTng includes this several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER minimatch
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tracepoints.h"

#if !defined(MINIMATCH_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define MINIMATCH_TRACEPOINTS_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(minimatch, value, LTTNG_UST_TP_ARGS(long, value),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(long, value, value)))
LTTNG_UST_TRACEPOINT_EVENT(minimatch, matched, LTTNG_UST_TP_ARGS(int, tag, unsigned, size),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, tag, tag)
                                                   lttng_ust_field_integer(unsigned, size, size)))

#endif

#include <lttng/tracepoint-event.h>
