/* minimatch's probes. */
#ifndef MINIMATCH_PROBES_H
#define MINIMATCH_PROBES_H

#include <mpitap/probe.h>

MPITAP_DECLARE_LEVEL(queue, posted, "receives", "The posted queue, after a receive joins it");
MPITAP_DECLARE_COUNTER(queue, unexpected, "messages", "Messages that came before their receive");
MPITAP_DECLARE_EVENT(queue, matched, "", "A message met its receive", "tag %d, %u bytes");
MPITAP_DECLARE_COUNTER(rma, puts, "puts", "Puts that were issued");
MPITAP_DECLARE_COUNTER(transport, bytes, "bytes", "Payload that was put into the ring");
MPITAP_DECLARE_REGION(transport, progress, "Taking in what has arrived");

#endif
