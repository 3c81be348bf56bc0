/* minimatch's sites as USDT probes, for comparison. */
#pragma once

#include <sys/sdt.h>

#define MPITAP_COUNT(group, name, amount) STAP_PROBE1(group, name, amount)
#define MPITAP_SET(group, name, value) STAP_PROBE1(group, name, value)
#define MPITAP_BEGIN(group, name) STAP_PROBE(group, name##_begin)
#define MPITAP_END(group, name) STAP_PROBE(group, name##_end)
#define MPITAP_EVENT(group, name, tag, size) STAP_PROBE2(group, name, tag, size)
