#include "minimatch.h"

#include <probes.h>

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 64, PUT = -2 };

typedef struct packet {
    int tag;
    unsigned size;
    union {
        size_t offset;       /* In the ring, for a put. */
        struct packet* next; /* In the queue of unexpected messages. */
    };
    char data[MM_PAYLOAD];
} packet;

struct mm_endpoint {
    mm_endpoint* peer;
    char* window;
    size_t window_size;
    mm_receive* posted;
    packet* unexpected;
    int posted_count;
    unsigned written, taken;
    packet ring[SLOTS];
};

int mm_connect(mm_endpoint* ends[2], void* const windows[2], size_t window_size) {
    ends[0] = calloc(1, sizeof(mm_endpoint));
    ends[1] = calloc(1, sizeof(mm_endpoint));
    if (ends[0] == nullptr || ends[1] == nullptr) {
        free(ends[0]);
        free(ends[1]);
        return -1;
    }
    for (int i = 0; i < 2; i++) {
        ends[i]->peer = ends[1 - i];
        ends[i]->window = windows[i];
        ends[i]->window_size = window_size;
    }
    return 0;
}

void mm_close(mm_endpoint* end) {
    for (packet* next; end->unexpected != nullptr; end->unexpected = next) {
        next = end->unexpected->next;
        free(end->unexpected);
    }
    free(end);
}

static int transmit(mm_endpoint* to, int tag, size_t offset, const void* data, size_t size) {
    if (size > MM_PAYLOAD || to->written - to->taken == SLOTS)
        return -1;
    packet* slot = &to->ring[to->written++ % SLOTS];
    slot->tag = tag;
    slot->size = (unsigned)size;
    slot->offset = offset;
    memcpy(slot->data, data, size);
    MPITAP_COUNT(transport, bytes, (long)size);
    return 0;
}

int mm_send(mm_endpoint* from, int tag, const void* data, size_t size) {
    return tag < 0 ? -1 : transmit(from->peer, tag, 0, data, size);
}

int mm_put(mm_endpoint* from, size_t offset, const void* data, size_t size) {
    if (offset > from->peer->window_size || size > from->peer->window_size - offset)
        return -1;
    MPITAP_COUNT(rma, puts, 1);
    return transmit(from->peer, PUT, offset, data, size);
}

static int matches(const mm_receive* receive, const packet* message) {
    return receive->tag == message->tag || receive->tag == MM_ANY_TAG;
}

static void deliver(mm_receive* receive, const packet* message) {
    if (receive->size > message->size)
        receive->size = message->size;
    memcpy(receive->buffer, message->data, receive->size);
    receive->tag = message->tag;
    receive->done = 1;
    MPITAP_EVENT(queue, matched, message->tag, message->size);
}

void mm_post(mm_endpoint* end, mm_receive* receive) {
    receive->done = 0;
    for (packet** link = &end->unexpected; *link != nullptr; link = &(*link)->next)
        if (matches(receive, *link)) {
            packet* message = *link;
            *link = message->next;
            deliver(receive, message);
            free(message);
            return;
        }
    mm_receive** last = &end->posted;
    while (*last != nullptr)
        last = &(*last)->next;
    receive->next = nullptr;
    *last = receive;
    end->posted_count++;
    MPITAP_SET(queue, posted, end->posted_count);
}

/* False if there was no memory to keep it. */
static int take(mm_endpoint* end, const packet* message) {
    if (message->tag == PUT) {
        memcpy(end->window + message->offset, message->data, message->size);
        return 1;
    }
    for (mm_receive** link = &end->posted; *link != nullptr; link = &(*link)->next)
        if (matches(*link, message)) {
            mm_receive* receive = *link;
            *link = receive->next;
            end->posted_count--;
            deliver(receive, message);
            return 1;
        }
    packet** last = &end->unexpected;
    while (*last != nullptr)
        last = &(*last)->next;
    if ((*last = malloc(sizeof **last)) == nullptr)
        return 0;
    **last = *message;
    (*last)->next = nullptr;
    MPITAP_COUNT(queue, unexpected, 1);
    return 1;
}

void mm_progress(mm_endpoint* end) {
    MPITAP_BEGIN(transport, progress);
    while (end->taken != end->written && take(end, &end->ring[end->taken % SLOTS]))
        end->taken++;
    MPITAP_END(transport, progress);
}
