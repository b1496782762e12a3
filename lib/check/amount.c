#include "lib/check/amount.h"

#include "lib/inspect/sites.h"

#include <inttypes.h>
#include <stdio.h>

struct amount amount_of(const struct dtype *type, int64_t bytes)
{
    struct amount amount = {.bytes = bytes};
    if (type->size == 0)
        return amount;
    if (!type->holds_packed)
        amount.signature = mix64(signature_prefix(type, IN_BYTES, bytes).hash) | 1;
    if (type->basic && type->basic->name) {
        amount.type_name = share_name(type->basic->name);
        amount.type_bytes = type->basic->size;
    }
    return amount;
}

struct amount_words amount_words(struct amount amount, struct segment *segment)
{
    struct amount_words words;
    if (amount.type_name)
        snprintf(words.text, sizeof words.text, "%" PRId64 " %s", amount.bytes / amount.type_bytes,
                 (const char *)segment_at(segment, amount.type_name));
    else
        snprintf(words.text, sizeof words.text, "%" PRId64 " bytes%s", amount.bytes,
                 amount.bytes ? " of a derived type" : "");
    return words;
}
