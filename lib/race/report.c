#include "lib/race/report.h"

#include "dtype/reduce.h"
#include "lib/inspect/finding.h"
#include "lib/inspect/text.h"

#include <inttypes.h>

static const struct site *site_at(const struct window_access *access)
{
    return segment_at(&runtime.segment, access->site);
}

/* Whether the program itself loads or stores, and no MPI call. */
static bool is_direct(const struct window_access *access)
{
    return strncmp(site_at(access)->call, "MPI_", strlen("MPI_")) != 0;
}

static const char *verb_of(const struct window_access *access)
{
    return !access->writes ? "reads" : access->kind == ACCESS_ATOMIC ? "updates" : "writes";
}

/* The one-sided call of the two, and the earlier if both are. */
static const struct window_access *call_of(const struct race *race)
{
    return access_is_local(&race->other) ? &race->access : &race->other;
}

static const char *advice_for_same_origin(const struct window_access *first)
{
    if (first->epoch == ACCESS_FENCED)
        return "Call MPI_Win_fence between them.";
    if (first->epoch == ACCESS_EXPOSED)
        return "Put them in separate epochs: a write is complete only after the target's "
               "MPI_Win_wait.";
    if (first->reads)
        return "Complete the first with its request, MPI_Win_flush_local or MPI_Win_unlock.";
    return "Call MPI_Win_flush or MPI_Win_unlock between them. A request or\n"
           "  MPI_Win_flush_local frees the origin's buffer, and does not complete the write.";
}

static const char *advice_for_order(const struct race *race)
{
    const struct window_access *call = call_of(race);
    if (race->access.origin == race->other.origin)
        return advice_for_same_origin(call);
    if (call->epoch == ACCESS_FENCED)
        return "Call MPI_Win_fence between them.";
    if (call->epoch == ACCESS_EXPOSED)
        return "Put one before the target's MPI_Win_post, or after its MPI_Win_wait.";
    if (race->is_unfinished)
        return "That call is not complete. End it with MPI_Win_flush or MPI_Win_unlock, and\n"
               "  only then tell this rank by a message or barrier. Or lock exclusively for both.";
    return "Nothing orders them, so either may come first. Complete one and then tell the other\n"
           "  rank by a message or barrier, or lock exclusively for both.";
}

static const char *op_name(const struct window_access *access)
{
    static const char *const names[] = {
        [REDUCE_SUM] = "MPI_SUM",         [REDUCE_PROD] = "MPI_PROD",
        [REDUCE_MIN] = "MPI_MIN",         [REDUCE_MAX] = "MPI_MAX",
        [REDUCE_LAND] = "MPI_LAND",       [REDUCE_LOR] = "MPI_LOR",
        [REDUCE_LXOR] = "MPI_LXOR",       [REDUCE_BAND] = "MPI_BAND",
        [REDUCE_BOR] = "MPI_BOR",         [REDUCE_BXOR] = "MPI_BXOR",
        [REDUCE_MINLOC] = "MPI_MINLOC",   [REDUCE_MAXLOC] = "MPI_MAXLOC",
        [REDUCE_REPLACE] = "MPI_REPLACE", [REDUCE_NO_OP] = "MPI_NO_OP",
    };
    return access->op < ARRAY_LENGTH(names) ? names[access->op] : "a swap";
}

static void explain_atomics(struct text *text, const struct race *race)
{
    if (race->conflict == CONFLICT_OF_TYPES)
        text_add(text, "  Accumulates are atomic together only if their basic datatype is the "
                       "same.\n");
    if (race->conflict == CONFLICT_OF_ALIGNMENT)
        text_add(text, "  Accumulates are atomic together only if their elements coincide.\n");
    if (race->conflict != CONFLICT_OF_OPS)
        return;
    text_add(text, "  One uses %s and the other %s, and concurrent accumulates must use the same\n",
             op_name(&race->access), op_name(&race->other));
    text_add(text, "  operation%s.\n",
             race->access.needs_same_op ? ", as accumulate_ops is same_op" : " or MPI_NO_OP");
    if (race->access.origin == race->other.origin)
        text_add(text, "  The hint accumulate_ordering has given up their order.\n");
}

static void describe_bytes(struct text *text, struct run bytes, const struct win *win, int rank)
{
    int owner = win->comm->peers[rank]->rank;
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        text_add(text, "%" PRId64 " bytes at %#" PRIx64 " in the window of rank %d", bytes.bytes,
                 (uint64_t)bytes.offset, owner);
        return;
    }
    int64_t first = bytes.offset - (int64_t)win->targets[rank].address;
    text_add(text, "bytes %" PRId64 " to %" PRId64 " of the window of rank %d", first,
             first + bytes.bytes - 1, owner);
}

struct verdict {
    const char *kind, *headline, *advice;
};

static struct verdict verdict_on(const struct race *race)
{
    if (race->doubt == DOUBT_POLLS)
        return (struct verdict){
            "window-polling", "a rank polls its window while another writes it",
            "The unified memory model allows that, and does not promise that a value arrives "
            "whole.\n  MPI_Fetch_and_op with MPI_NO_OP, against MPI_Accumulate, is safe anywhere."};
    if (race->doubt == DOUBT_UNSEEN_POLLING)
        return (struct verdict){
            "window-polling", "RMA calls race, unless a rank waited by polling its window",
            "No MPI call orders them. If a loop over a flag in a window does, call MPI_Win_sync\n"
            "  after it. A build with mpicc --check sees such loops."};
    if (race->doubt == DOUBT_LOCK_FREE)
        return (struct verdict){"mixed-accumulates", "atomic calls mix their operations",
                                "RingMPI keeps them atomic, and another MPI need not."};
    if (is_direct(&race->access) || is_direct(&race->other))
        return (struct verdict){"window-race", "a load or store races with an RMA call",
                                advice_for_order(race)};
    if (access_is_local(&race->access) || access_is_local(&race->other))
        return (struct verdict){"window-race", "a buffer in a window races with an RMA call",
                                advice_for_order(race)};
    bool is_one_epoch =
        race->access.origin == race->other.origin ||
        (race->access.epoch != ACCESS_PASSIVE && race->other.epoch != ACCESS_PASSIVE);
    return (struct verdict){"rma-conflict",
                            is_one_epoch ? "RMA calls conflict within an epoch"
                                         : "RMA calls conflict, and race with each other",
                            advice_for_order(race)};
}

/* A loop that ends at its first test looks like any other load. */
static bool may_be_wait(const struct race *race)
{
    const struct window_access *call = call_of(race);
    const struct window_access *load = call == &race->other ? &race->access : &race->other;
    return load->kind == ACCESS_LOAD && is_direct(load) && load->origin != call->origin &&
           call->epoch == ACCESS_PASSIVE && race->bytes.bytes <= FLAG_BYTES;
}

void race_report(const struct race *race, const struct win *win, int rank)
{
    char words[FINDING_TEXT_BYTES];
    struct text text = TEXT_IN(words);
    struct verdict verdict = verdict_on(race);
    const struct site *site = site_at(&race->access);
    text_add(&text, "%s\n  This %s %s ", verdict.headline,
             is_direct(&race->access) ? site->call : "call", verb_of(&race->access));
    describe_bytes(&text, race->bytes, win, rank);
    text_add(&text, ",\n  and rank %d %s them in %s%s.\n", race->other.origin,
             verb_of(&race->other), is_direct(&race->other) ? "a " : "",
             site_words(site_at(&race->other)).text);
    explain_atomics(&text, race);
    text_add(&text, "  %s", verdict.advice);
    if (!race->doubt && may_be_wait(race))
        text_add(&text,
                 "\n  If the load is the test of a waiting loop, declare the flag volatile.");
    finding_report(verdict.kind, site, "%s", words);
}
