/* minimatch's sites as LTTng-UST tracepoints, for comparison. */
#pragma once

#include <tracepoints.h>

#define MPITAP_COUNT(group, name, amount) lttng_ust_tracepoint(minimatch, value, amount)
#define MPITAP_SET(group, name, level) lttng_ust_tracepoint(minimatch, value, level)
#define MPITAP_BEGIN(group, name) lttng_ust_tracepoint(minimatch, value, 1)
#define MPITAP_END(group, name) lttng_ust_tracepoint(minimatch, value, -1)
#define MPITAP_EVENT(group, name, tag, size) lttng_ust_tracepoint(minimatch, name, tag, size)
