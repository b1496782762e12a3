/* What the library shares with the runtime of a program that `mpicc --check` built.
 *
 * The runtime (tools/checked) hears of the program's loads, stores and allocations. Under --check
 * the library tells it which memory it wants to hear of. Both come from one installation.
 * A program holds only the kinds of touch and the layout of the tables of counts, which must stay.
 */
#pragma once

#include "shm/base/base.h"

#include <stdatomic.h>

/* A function that returns touches the one byte at its stack pointer. */
enum touch_kind { TOUCH_LOAD, TOUCH_STORE, TOUCH_FREE, TOUCH_RETURN, TOUCH_KINDS };

/* One thing that the program is about to do to its memory. */
struct touch {
    uintptr_t address;
    size_t bytes;
    enum touch_kind kind;
    bool is_atomic;   /* or volatile, where the compiler tells that */
    const char *deed; /* a constant: "load", "store", or a function such as "memcpy" */
    const void *code; /* where the program goes on afterwards */
};

enum { WATCHED_PAGE_BITS = 12, WATCHED_PAGES = 1 << 20 };

enum { WATCHED_LINE_BITS = 6, WATCHED_LINES = 1 << 18 };

/* Pages that are 4 GiB apart share an index. */
static inline size_t watched_page_index(uintptr_t address)
{
    return (address >> WATCHED_PAGE_BITS) % WATCHED_PAGES;
}

static inline size_t watched_line_index(uintptr_t address)
{
    return (address >> WATCHED_LINE_BITS) % WATCHED_LINES;
}

/* A heap block, or a variable. */
struct memory_object {
    uintptr_t start;
    size_t bytes;
    enum { STORAGE_HEAP, STORAGE_FREED, STORAGE_VARIABLE } storage;
    const void *code; /* that follows the call that allocated or freed a block */
    const char *name; /* of a variable */
};

/* What the compiler knows of a buffer that is passed to MPI. */
struct declaration {
    const void *buffer;
    size_t bytes;     /* from there to the end of its object at most, or SIZE_MAX */
    const char *type; /* that it points to, or NULL if any datatype fits */
    const char *expression;
    const void *code;
};

enum { MAX_DECLARATIONS = 3 };

struct declarations {
    unsigned count;
    struct declaration items[MAX_DECLARATIONS];
};

/* A number in a structure, or an array of them. A complex number counts as two. */
struct member {
    enum { MEMBER_ANYTHING, MEMBER_SIGNED, MEMBER_UNSIGNED, MEMBER_REAL } kind;
    int64_t offset, bytes, element_bytes;
    const char *name, *type;
};

enum { MAX_MEMBERS = 256 };

/* With the members of its inner structures in their place. */
struct structure {
    int64_t bytes;
    int count;
    struct member members[MAX_MEMBERS];
};

struct checked_runtime {
    /* For each page, how many watched ranges reach into it. Only the library changes these. */
    _Atomic uint32_t watched_pages[TOUCH_KINDS][WATCHED_PAGES];
    /* How many of those fill the page, and how many of the others reach into each line. So a loop
     * stays fast beside a pending column, which lies in every page of its matrix. */
    _Atomic uint32_t filled_pages[TOUCH_KINDS][WATCHED_PAGES];
    _Atomic uint32_t watched_lines[TOUCH_KINDS][WATCHED_LINES];
    /* Called in any thread, for a touch of a page whose count is not 0. */
    void (*touched)(const struct touch *touch);

    /* Only one thread at a time may call the next three. This finds the heap block or the global
     * variable that holds the address. */
    bool (*find_object)(uintptr_t address, struct memory_object *object);
    /* The same on the stack, in the frame that ends at `frame` and goes on at `code`. */
    bool (*find_local)(uintptr_t address, const void *code, uintptr_t frame,
                       struct memory_object *variable);
    /* What the buffer points to, or NULL. */
    const struct structure *(*find_structure)(const struct declaration *declaration);

    /* The declarations that this thread has made since it last took them. */
    struct declarations (*take_declarations)(void);
};

extern __attribute__((visibility("default"))) struct checked_runtime ringmpi_checked_runtime;
