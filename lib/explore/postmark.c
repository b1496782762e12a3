#include "lib/explore/postmark.h"

#include "lib/explore/log.h"
#include "lib/p2p/receive.h"

static size_t postmark_bytes(void)
{
    return sizeof(struct postmark) + 2 * causes_bytes();
}

struct postmark *postmark_create(bool wants_receipt)
{
    shm_offset offset = heap_allocate(&runtime.segment, postmark_bytes());
    struct postmark *postmark = segment_at(&runtime.segment, offset);
    postmark->self = offset;
    postmark->tick = exploration->tick;
    postmark->sender = runtime.rank;
    postmark->wants_receipt = wants_receipt;
    postmark->holder_count = 1 + wants_receipt;
    causes_join(postmark->causes, own_causes);
    return postmark;
}

struct postmark *postmark_in(const struct note *note, const struct peer *sender)
{
    bool has_one = note->postmark && !peer_is_foreign(sender);
    return has_one ? segment_at(&runtime.segment, note->postmark) : NULL;
}

struct postmark *postmark_of(const struct arrival *arrival)
{
    struct note note;
    return arrival_read_note(arrival, &note) ? postmark_in(&note, arrival->peer) : NULL;
}

void postmark_release(struct postmark *postmark)
{
    if (postmark && --postmark->holder_count == 0)
        heap_free(&runtime.segment, postmark->self, postmark_bytes());
}
