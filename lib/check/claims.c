#include "lib/check/claims.h"

#include "dtype/cursor.h"
#include "lib/check/touches.h"
#include "lib/inspect/finding.h"

#include <stdlib.h>
#include <string.h>

/* These keep the time in proportion to the program's own. What lies past them goes unchecked. */
enum { MAX_RUNS = 64 * 1024, MAX_COMPARED_CLAIMS = 1024 };

enum { REMEMBERED_CALLS = 1024 };

static struct list pending_claims = LIST_INITIALIZER(pending_claims);

static void add_run(struct buffer_claim *claim, struct run run)
{
    if (claim->run_count > 0 && run_end(claim->runs[claim->run_count - 1]) == run.offset) {
        claim->runs[claim->run_count - 1].bytes += run.bytes;
        return;
    }
    if (claim->run_count == claim->capacity) {
        claim->capacity = 2 * claim->capacity + 1;
        claim->runs = reallocate(claim->runs, (size_t)claim->capacity * sizeof *claim->runs);
    }
    claim->runs[claim->run_count++] = run;
}

static void add_buffer(struct buffer_claim *claim, struct buffer buffer)
{
    struct cursor cursor;
    cursor_open(&cursor, buffer);
    int64_t bytes = buffer_bytes(buffer);
    while (cursor.position < bytes && claim->run_count < MAX_RUNS)
        add_run(claim, cursor_next_run(&cursor, bytes - cursor.position));
}

static int compare_runs(const void *left, const void *right)
{
    int64_t a = ((const struct run *)left)->offset;
    int64_t b = ((const struct run *)right)->offset;
    return (a > b) - (a < b);
}

static bool is_in_order(const struct buffer_claim *claim)
{
    for (int64_t i = 1; i < claim->run_count; i++)
        if (claim->runs[i].offset < run_end(claim->runs[i - 1]))
            return false;
    return true;
}

static void put_in_order(struct buffer_claim *claim)
{
    if (is_in_order(claim))
        return;
    qsort(claim->runs, (size_t)claim->run_count, sizeof *claim->runs, compare_runs);
    if (claim->is_written && !is_in_order(claim))
        finding_report("buffer-overlap", claim->site,
                       "%s overlaps itself\n"
                       "  Its datatype or displacements name some bytes twice, and it is written.\n"
                       "  Check the strides and displacements, and their units.",
                       claim->name);
    struct run *last = claim->runs;
    for (const struct run *run = last + 1; run < claim->runs + claim->run_count; run++) {
        if (run->offset <= run_end(*last))
            last->bytes = max64(last->bytes, run_end(*run) - last->offset);
        else
            *++last = *run;
    }
    claim->run_count = last + 1 - claim->runs;
}

static struct buffer_claim *claim_of(const struct operand *operand, const struct site *site)
{
    struct buffer_claim *claim = allocate(sizeof *claim);
    *claim = (struct buffer_claim){
        .site = site, .name = operand->side.name, .is_written = operand->is_written};
    struct block_walk walk = {.side = &operand->side};
    for (struct buffer block; block_walk_next(&walk, &block);)
        add_buffer(claim, block);
    put_in_order(claim);
    return claim;
}

struct claims claims_of_operands(const struct operands *operands, const struct site *site)
{
    struct claims claims = {.count = operands->count};
    for (int i = 0; i < claims.count; i++)
        claims.items[i] = claim_of(&operands->items[i], site);
    return claims;
}

struct claims claims_of_call(const struct visit *visit)
{
    struct operands operands = operands_of(visit);
    return claims_of_operands(&operands, visit->site);
}

static bool conflict(const struct buffer_claim *a, const struct buffer_claim *b)
{
    if ((!a->is_written && !b->is_written) || a->run_count == 0 || b->run_count == 0 ||
        a->runs[0].offset >= run_end(b->runs[b->run_count - 1]) ||
        b->runs[0].offset >= run_end(a->runs[a->run_count - 1]))
        return false;
    for (int64_t i = 0, j = 0; i < a->run_count && j < b->run_count;) {
        if (run_end(a->runs[i]) <= b->runs[j].offset)
            i++;
        else if (run_end(b->runs[j]) <= a->runs[i].offset)
            j++;
        else
            return true;
    }
    return false;
}

static const char *use_of(const struct buffer_claim *claim)
{
    return claim->is_written ? "writes" : "reads";
}

static void check_against_pending(const struct buffer_claim *claim)
{
    const struct list *link = pending_claims.previous;
    for (int i = 0; i < MAX_COMPARED_CLAIMS && link != &pending_claims; i++) {
        const struct buffer_claim *other = CONTAINER_OF(link, struct buffer_claim, link);
        link = link->previous;
        if (!conflict(claim, other))
            continue;
        finding_report("buffer-overlap", claim->site,
                       "buffers overlap\n"
                       "  This call %s %s, and the unfinished %s %s the same memory.\n"
                       "  Complete that operation first, or use separate buffers.",
                       use_of(claim), claim->name, site_words(other->site).text, use_of(other));
        return;
    }
}

static void claims_check(const struct claims *claims)
{
    for (int i = 0; i < claims->count; i++) {
        const struct buffer_claim *claim = claims->items[i];
        check_against_pending(claim);
        for (int j = 0; j < i; j++)
            if (conflict(claim, claims->items[j]))
                finding_report("buffer-overlap", claim->site,
                               "buffers overlap\n"
                               "  %s and %s share memory, and one is written.\n"
                               "  Use separate buffers, MPI_IN_PLACE or MPI_Sendrecv_replace.",
                               claims->items[j]->name, claim->name);
    }
}

/* Programs repeat their calls, and with nothing pending, the same arguments get the same verdict.
 * That does not hold for collectives, whose arguments include arrays. */
static bool has_passed_before(const struct call *call)
{
    static uint64_t passed[REMEMBERED_CALLS];
    if (!list_is_empty(&pending_claims) || collective_form_of(call))
        return false;
    uint64_t hash = call_hash(call, call->procedure->parameter_count);
    uint64_t before = passed[hash % REMEMBERED_CALLS];
    passed[hash % REMEMBERED_CALLS] = hash;
    return before == hash;
}

void claims_check_blocking(const struct visit *visit)
{
    if (has_passed_before(visit->call))
        return;
    struct claims claims = claims_of_call(visit);
    claims_check(&claims);
    claims_free(&claims);
}

/* Each step is a bijection of the hash, so a change of one word always shows. */
static uint64_t fingerprint_of(const struct buffer_claim *claim)
{
    uint64_t hash = 0;
    for (const struct run *run = claim->runs; run < claim->runs + claim->run_count; run++) {
        const unsigned char *next = (const unsigned char *)(uintptr_t)run->offset;
        int64_t left = run->bytes;
        for (uint64_t word; left >= (int64_t)sizeof word; left -= sizeof word) {
            memcpy(&word, next, sizeof word);
            next += sizeof word;
            hash = (hash << 29 | hash >> 35) * 5 + word;
        }
        while (left-- > 0)
            hash = (hash << 29 | hash >> 35) * 5 + *next++;
    }
    return hash;
}

void claims_hold(const struct claims *claims, bool is_filled)
{
    claims_check(claims);
    for (int i = 0; i < claims->count; i++) {
        struct buffer_claim *claim = claims->items[i];
        claim->is_pending = true;
        claim->is_frozen = is_filled || !claim->is_written;
        claim->fingerprint = claim->is_frozen ? fingerprint_of(claim) : 0;
        list_append(&pending_claims, &claim->link);
        touches_watch(claim);
    }
}

static void end_pending(struct buffer_claim *claim)
{
    claim->is_pending = false;
    list_remove(&claim->link);
    touches_unwatch(claim);
}

void claims_release(const struct claims *claims, const struct site *completer)
{
    for (int i = 0; i < claims->count; i++) {
        struct buffer_claim *claim = claims->items[i];
        if (!claim->is_pending)
            continue;
        if (claim->is_frozen && claim->fingerprint != fingerprint_of(claim))
            finding_report("buffer-changed", claim->site,
                           "buffer changed before completion\n"
                           "  The program modified %s between this call and %s.\n"
                           "  Change it only after the operation is complete, or use a copy.",
                           claim->name, site_words(completer).text);
        end_pending(claim);
    }
}

void claims_free(struct claims *claims)
{
    for (int i = 0; i < claims->count; i++) {
        if (claims->items[i]->is_pending)
            end_pending(claims->items[i]);
        free(claims->items[i]->runs);
        free(claims->items[i]);
    }
    claims->count = 0;
}
