#include "tools/diagnose/picture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PRINTED_CYCLE = 8,
    LONGEST_RANK_LIST = 8,
    /* In larger worlds, neighbours with the same activity share one entry. */
    LARGEST_UNMERGED_WORLD = 8,
    MAX_ENTRIES = 64,
};

static bool is_in_collective(const struct world *world, int rank, const struct activity_call *call)
{
    const struct activity *activity = world_activity(world, rank);
    for (int i = 0; activity && i < activity->call_count; i++)
        if (activity->calls[i].context == call->context &&
            strcmp(activity->calls[i].name, call->name) == 0)
            return true;
    return false;
}

static void add_awaited(struct rank_set *set, const struct world *world,
                        const struct activity_call *call)
{
    for (int rank = 0; rank < world->size; rank++)
        if (rank_set_has(&call->awaited, rank) &&
            !(call->context && is_in_collective(world, rank, call)))
            rank_set_add(set, rank);
}

struct rank_set picture_awaited(const struct world *world, int rank)
{
    struct rank_set set = {0};
    const struct activity *activity = world_activity(world, rank);
    for (int i = 0; activity && i < activity->call_count; i++)
        add_awaited(&set, world, &activity->calls[i]);
    return set;
}

struct cycle_search {
    const struct world *world;
    struct rank_set visited;
    int path[JOB_MAX_RANKS];
    int start, end; /* of the cycle in `path`, once one is found */
};

static bool find_cycle(struct cycle_search *search, int rank, int depth)
{
    if (rank_set_has(&search->visited, rank)) {
        for (search->start = 0; search->start < depth; search->start++)
            if (search->path[search->start] == rank)
                break;
        search->end = depth;
        return search->start < depth;
    }
    rank_set_add(&search->visited, rank);
    search->path[depth] = rank;
    struct rank_set awaited = picture_awaited(search->world, rank);
    for (int next = 0; next < search->world->size; next++)
        if (rank_set_has(&awaited, next) && find_cycle(search, next, depth + 1))
            return true;
    return false;
}

/* Returns the ranks that it named. */
static struct rank_set print_cycle(FILE *out, const struct world *world)
{
    struct cycle_search search = {.world = world};
    struct rank_set named = {0};
    int first = 0;
    while (first < world->size && !find_cycle(&search, first, 0))
        first++;
    if (first == world->size)
        return named;
    fputs("  cycle of waits: ", out);
    int length = search.end - search.start;
    for (int i = 0; i < length && i < LONGEST_PRINTED_CYCLE; i++) {
        fprintf(out, "rank %d -> ", search.path[search.start + i]);
        rank_set_add(&named, search.path[search.start + i]);
    }
    if (length > LONGEST_PRINTED_CYCLE)
        fprintf(out, "(%d more) -> ", length - LONGEST_PRINTED_CYCLE);
    fprintf(out, "rank %d\n", search.path[search.start]);
    return named;
}

void picture_print_ranks(FILE *out, const struct rank_set *set, int size)
{
    int total = 0;
    for (int rank = 0; rank < size; rank++)
        total += rank_set_has(set, rank);
    fprintf(out, "rank%s", total > 1 ? "s" : "");
    int printed = 0;
    for (int rank = 0; rank < size && printed <= LONGEST_RANK_LIST; rank++) {
        if (!rank_set_has(set, rank))
            continue;
        int first = rank;
        while (rank + 1 < size && rank_set_has(set, rank + 1))
            rank++;
        fputs(printed++ ? ", " : " ", out);
        if (printed > LONGEST_RANK_LIST)
            fputs("...", out);
        else if (rank > first)
            fprintf(out, "%d%s%d", first, rank == first + 1 ? ", " : "-", rank);
        else
            fprintf(out, "%d", rank);
    }
}

void picture_print_call(FILE *out, const struct world *world, const struct activity_call *call)
{
    fputs(call->name, out);
    if (call->arguments[0])
        fprintf(out, "(%s)", call->arguments);
    fprintf(out, " at %s", world_stack_at(world, call->site)->place);
}

static void print_operation(FILE *out, const struct activity_item *item)
{
    if (item->kind == ITEM_COLLECTIVE || item->kind == ITEM_PARTITIONED) {
        fprintf(out, "a %s operation on %s",
                item->kind == ITEM_COLLECTIVE ? "collective" : "partitioned", item->comm);
        return;
    }
    if (item->kind == ITEM_RECEIVE)
        fputs("a receive from ", out);
    else if (item->kind == ITEM_SEND)
        fprintf(out, "a send of %" PRId64 " bytes to ", item->bytes);
    else
        fprintf(out, "a message of %" PRId64 " bytes from ", item->bytes);
    if (item->peer < 0)
        fputs("any rank", out);
    else
        fprintf(out, "rank %d%s", item->peer, item->is_foreign ? " of another world" : "");
    if (item->tag < 0)
        fprintf(out, " with any tag on %s", item->comm);
    else
        fprintf(out, " with tag %d on %s", item->tag, item->comm);
}

static void print_item(FILE *out, const struct world *world, const struct activity_item *item)
{
    const char *label = item->awaited ? "needs" : "also pending";
    fprintf(out, "    %s: ", item->kind == ITEM_ARRIVAL ? "arrived but unmatched" : label);
    print_operation(out, item);
    if (item->origin)
        fprintf(out, ", started at %s", world_stack_at(world, item->origin)->place);
    fputc('\n', out);
}

static void print_stack(FILE *out, const char *heading, const char *call, const struct stack *stack,
                        int first)
{
    fprintf(out, "    %s:\n", heading);
    if (call[0])
        fprintf(out, "      %s\n", call);
    stack_print(out, stack, first, 6);
}

/* How the library works or waits is of no interest. */
static void print_interruption(FILE *out, const struct site *site)
{
    const struct stack *stack = stack_of(site->stack);
    const char *call = site->call[0] ? site->call : stack_mpi_procedure(stack);
    print_stack(out, "stack", call, stack, call[0] ? stack_mpi_caller(stack) : 0);
}

static void print_stacks(FILE *out, const struct world *world, const struct activity *activity)
{
    for (int i = 0; i < activity->call_count; i++) {
        const struct activity_call *call = &activity->calls[i];
        const struct stack *stack = world_stack_at(world, call->site);
        if (stack->count > 1 || world->shows_every_stack)
            print_stack(out, i > 0 ? "stack of another thread" : "stack", call->name, stack, 0);
    }
}

static void print_activity(FILE *out, const struct world *world, const struct activity *activity)
{
    for (int i = 0; i < activity->call_count; i++) {
        const struct activity_call *call = &activity->calls[i];
        fputs(i > 0 ? "    and in another thread: " : "", out);
        picture_print_call(out, world, call);
        fputc('\n', out);
        struct rank_set awaited = {0};
        add_awaited(&awaited, world, call);
        if (!rank_set_is_empty(&awaited)) {
            fputs("    waits for ", out);
            picture_print_ranks(out, &awaited, world->size);
            const char *action = call->context ? "make the same call" : call->action;
            fprintf(out, "%s%s\n", action[0] ? " to " : "", action);
        }
    }
    /* The arguments of a blocking call already say what it needs. */
    bool says_needs = strstr(activity->calls[0].arguments, "tag=") && activity->call_count == 1;
    for (int i = 0; i < activity->item_count; i++)
        if (!(says_needs && activity->items[i].awaited))
            print_item(out, world, &activity->items[i]);
    if (activity->omitted_items)
        fprintf(out, "    and %" PRId64 " more operations or messages\n", activity->omitted_items);
    print_stacks(out, world, activity);
}

static char *entry_of(const struct world *world, int rank)
{
    char *entry;
    size_t length;
    FILE *out = string_open(&entry, &length);
    const struct activity *activity = world_activity(world, rank);
    if (activity)
        print_activity(out, world, activity);
    else
        fprintf(out, "%s\n", world_rank_state(world, rank));
    struct site interruption;
    if (world_interruption(world, rank, &interruption))
        print_interruption(out, &interruption);
    string_close(out, &entry);
    return entry;
}

void picture_print(FILE *out, const struct world *world)
{
    if (world->number > 0)
        fprintf(out, "In spawned world %d:\n", world->number);
    struct rank_set in_cycle = print_cycle(out, world);

    char *entries[JOB_MAX_RANKS];
    for (int rank = 0; rank < world->size; rank++)
        entries[rank] = entry_of(world, rank);
    int printed = 0;
    int omitted = 0;
    for (int first = 0, end = 1; first < world->size; first = end++) {
        while (world->size > LARGEST_UNMERGED_WORLD && end < world->size &&
               strcmp(entries[first], entries[end]) == 0)
            end++;
        if (printed++ >= MAX_ENTRIES && !rank_set_has(&in_cycle, first) &&
            !world->shows_every_stack)
            omitted += end - first;
        else if (end - first > 1)
            fprintf(out, "  ranks %d-%d: %s", first, end - 1, entries[first]);
        else
            fprintf(out, "  rank %d: %s", first, entries[first]);
    }
    if (omitted)
        fprintf(out, "  %d more ranks are not shown.\n", omitted);
    for (int rank = 0; rank < world->size; rank++)
        free(entries[rank]);
    fputs(modules_advice(), out);
}
