/* minimatch: tagged messages and remote puts between two endpoints in one process. It is as small
 * as a message-passing core can be, to show probes in the code that they are meant for. */
#ifndef MINIMATCH_H
#define MINIMATCH_H

#include <stddef.h>

enum { MM_ANY_TAG = -1, MM_PAYLOAD = 48 };

typedef struct mm_endpoint mm_endpoint;

/* The caller's, until `done` is set. */
typedef struct mm_receive {
    int tag;
    void* buffer;
    size_t size; /* The buffer's, and then the message's. */
    int done;
    struct mm_receive* next;
} mm_receive;

/* Makes two endpoints, each of which exposes one of `windows`. Returns 0, or -1 without memory. */
int mm_connect(mm_endpoint* ends[2], void* const windows[2], size_t window_size);
void mm_close(mm_endpoint* end);

/* Both return 0, or -1 if the data is too large or the ring to the peer is full. */
int mm_send(mm_endpoint* from, int tag, const void* data, size_t size);
int mm_put(mm_endpoint* from, size_t offset, const void* data, size_t size);

void mm_post(mm_endpoint* end, mm_receive* receive);

/* Takes in what has arrived. */
void mm_progress(mm_endpoint* end);

#endif
