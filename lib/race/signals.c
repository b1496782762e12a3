#include "lib/race/signals.h"

#include "lib/race/clock.h"
#include "shm/heap.h"

/* Each word is hashed to a vector, and a span of more words counts as all memory. */
enum { WORD_BYTES = 4, MAX_WORDS = 16 };

enum { ANY_WRITE, ANY_ATOMIC, LONG_ATOMIC, FIRST_WORD };

static struct signals *own;

shm_offset signals_offset(void)
{
    static shm_offset offset;
    if (!offset) {
        size_t bytes = (FIRST_WORD + vector_table_length()) * vector_bytes();
        offset = heap_allocate(&runtime.segment, bytes);
        own = segment_at(&runtime.segment, offset);
    }
    return offset;
}

static vector_time *vector_at(const struct signals *signals, size_t index)
{
    return (vector_time *)signals + index * vector_length();
}

static vector_time *vector_of_word(const struct signals *signals, int64_t word)
{
    return vector_at(signals, FIRST_WORD + mix64((uint64_t)word) % vector_table_length());
}

void signal_owner(struct signals *signals)
{
    clock_give(vector_at(signals, ANY_WRITE));
}

void signals_learn_as_poller(const struct signals *signals)
{
    clock_learn(vector_at(signals, ANY_WRITE));
}

void signals_suspect_polling(void)
{
    if (own)
        clock_suspect(vector_at(own, ANY_WRITE));
}

static bool is_long(struct run span)
{
    return span.bytes > (int64_t)MAX_WORDS * WORD_BYTES;
}

static int64_t last_word(struct run span)
{
    return (span.offset + span.bytes - 1) / WORD_BYTES;
}

void signal_atomically(struct signals *signals, struct run span)
{
    clock_give(vector_at(signals, ANY_ATOMIC));
    if (is_long(span)) {
        clock_give(vector_at(signals, LONG_ATOMIC));
        return;
    }
    for (int64_t word = span.offset / WORD_BYTES; word <= last_word(span); word++)
        clock_give(vector_of_word(signals, word));
}

void signals_learn_atomically(const struct signals *signals, struct run span)
{
    clock_learn(vector_at(signals, is_long(span) ? ANY_ATOMIC : LONG_ATOMIC));
    if (is_long(span))
        return;
    for (int64_t word = span.offset / WORD_BYTES; word <= last_word(span); word++)
        clock_learn(vector_of_word(signals, word));
}
