#include "lib/check/lent.h"

#include "lib/check/touches.h"
#include "lib/inspect/finding.h"
#include "lib/inspect/watch.h"
#include "shm/base/map.h"

#include <stdlib.h>

struct loan {
    struct map_node by_address, by_window;
    struct run memory;
    bool is_from_mpi, is_attached;
    struct buffer_claim claim; /* watched, if the memory is the program's */
};

static struct map from_mpi, from_program, of_windows;

static struct map *map_of(const struct loan *loan)
{
    return loan->is_from_mpi ? &from_mpi : &from_program;
}

/* The program may give the same memory to several windows. */
static struct map_key program_key(const void *base, uint32_t window)
{
    return number_key((uintptr_t)base + mix64(window));
}

/* `window` is 0 for MPI_Alloc_mem. */
static void add_loan(const struct visit *visit, uint32_t window)
{
    const struct call *call = visit->call;
    bool is_from_mpi = call_has(call, "baseptr");
    void *base = is_from_mpi ? *(void **)call_pointer(call, "baseptr") : call_pointer(call, "base");
    if (!base || call_number(call, "size") == 0)
        return;
    struct loan *loan = allocate_zeroed(1, sizeof *loan);
    loan->memory = (struct run){(int64_t)(uintptr_t)base, call_number(call, "size")};
    loan->is_from_mpi = is_from_mpi;
    loan->is_attached = call_is(call, "Win_attach");
    loan->claim = (struct buffer_claim){
        .site = visit->site, .is_window = true, .runs = &loan->memory, .run_count = 1};
    map_insert(map_of(loan), &loan->by_address,
               is_from_mpi ? number_key((uintptr_t)base) : program_key(base, window));
    if (window)
        map_insert(&of_windows, &loan->by_window, number_key(window));
    if (!is_from_mpi)
        touches_watch(&loan->claim);
}

static void end_loan(struct loan *loan, const struct visit *visit)
{
    touches_unwatch(&loan->claim);
    if (loan->is_from_mpi)
        touches_check_free(loan->memory, visit->site);
    map_remove(map_of(loan), &loan->by_address);
    if (loan->by_window.key.number)
        map_remove(&of_windows, &loan->by_window);
    free(loan);
}

static struct loan *loan_at(const struct map *map, struct map_key key)
{
    return MAP_ITEM(map_find(map, key), struct loan, by_address);
}

static void check_exposure(const struct visit *visit)
{
    struct map_key window = number_key(HANDLE_BITS(call_number(visit->call, "win")));
    const struct loan *loan = MAP_ITEM(map_find(&of_windows, window), struct loan, by_window);
    if (loan && loan->claim.lost_at && !loan->is_attached)
        finding_report("buffer-freed", visit->site,
                       "the window's memory was freed\n"
                       "  This call lets other ranks use it, after %s.\n"
                       "  Keep it until MPI_Win_free.",
                       site_words(loan->claim.lost_at).text);
}

/* This comes before the call, after which another thread may get the same memory or handle. */
void lent_enter(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (checked_runtime() && call_is(call, "Win_fence Win_post"))
        check_exposure(visit);
    if (!checked_runtime() || !call_is(call, "Free_mem Win_detach Win_free"))
        return;
    const void *base = call_pointer(call, "base");
    struct loan *loan = NULL;
    if (call_is(call, "Free_mem"))
        loan = loan_at(&from_mpi, number_key((uintptr_t)base));
    else if (call_is(call, "Win_detach"))
        loan = loan_at(&from_program, program_key(base, HANDLE_BITS(call_number(call, "win"))));
    if (loan)
        end_loan(loan, visit);
    const void *freed = call_is(call, "Win_free") ? call_pointer(call, "win") : NULL;
    for (struct map_node *node;
         freed && (node = map_find(&of_windows, number_key(handle_at(freed))));)
        end_loan(MAP_ITEM(node, struct loan, by_window), visit);
}

void lent_leave(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!checked_runtime())
        return;
    if (call_is(call, "Alloc_mem"))
        add_loan(visit, 0);
    else if (call_is(call, "Win_create Win_allocate"))
        add_loan(visit, handle_at(call_pointer(call, "win")));
    else if (call_is(call, "Win_attach"))
        add_loan(visit, HANDLE_BITS(call_number(call, "win")));
}

const struct site *lent_find(uintptr_t address, struct run *block)
{
    const struct loan *loan =
        MAP_ITEM(map_floor(&from_mpi, number_key(address)), struct loan, by_address);
    if (!loan || (int64_t)address >= run_end(loan->memory))
        return NULL;
    *block = loan->memory;
    return loan->claim.site;
}
