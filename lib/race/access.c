#include "lib/race/access.h"

#include "dtype/reduce.h"

static bool keep_their_order(const struct window_access *earlier, const struct window_access *later)
{
    unsigned needed = (earlier->writes && later->reads ? READ_AFTER_WRITE : 0) |
                      (earlier->reads && later->writes ? WRITE_AFTER_READ : 0) |
                      (earlier->writes && later->writes ? WRITE_AFTER_WRITE : 0);
    return earlier->origin == later->origin && (needed & ~later->orderings) == 0;
}

/* A swap names no operation. What it does is to replace or to read. */
static int op_of(const struct window_access *access)
{
    return access->op == OP_SWAP ? REDUCE_REPLACE : access->op;
}

static enum conflict atomics_conflict(const struct window_access *earlier,
                                      const struct window_access *later)
{
    if (earlier->signature != later->signature)
        return CONFLICT_OF_TYPES;
    if (earlier->phase != later->phase)
        return CONFLICT_OF_ALIGNMENT;
    bool one_only_reads = !earlier->writes || !later->writes;
    if (op_of(earlier) == op_of(later) || keep_their_order(earlier, later) ||
        (one_only_reads && !later->needs_same_op))
        return CONFLICT_NONE;
    return CONFLICT_OF_OPS;
}

enum conflict accesses_conflict(const struct window_access *earlier,
                                const struct window_access *later)
{
    if (!earlier->writes && !later->writes)
        return CONFLICT_NONE;
    /* Ranks that share memory order their loads and stores by means that MPI does not see. */
    if (access_is_local(earlier) && access_is_local(later))
        return CONFLICT_NONE;
    if (earlier->kind == ACCESS_ATOMIC && later->kind == ACCESS_ATOMIC)
        return atomics_conflict(earlier, later);
    /* Benchmarks repeat a put, which does no harm in whatever order the two arrive. */
    bool is_repeat = earlier->kind == ACCESS_PUT && later->kind == ACCESS_PUT &&
                     earlier->origin == later->origin && earlier->signature == later->signature;
    return is_repeat ? CONFLICT_NONE : CONFLICT_PLAIN;
}

bool accesses_are_alike(const struct window_access *a, const struct window_access *b)
{
    if (a->kind != ACCESS_ATOMIC)
        return a->kind == b->kind && a->polls == b->polls;
    return a->kind == b->kind && a->op == b->op && a->signature == b->signature &&
           a->phase == b->phase;
}
