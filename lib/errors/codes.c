#include "lib/errors/codes.h"

#include "impl/errors.h"
#include "shm/base/map.h"
#include "shm/base/numbering.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEANING(name, meaning) [name] = (meaning " (" #name ")"),

static const char *const class_meanings[] = {EACH_ERROR_CLASS(MEANING)};

enum { FIRST_ADDED_CODE = MPI_ERR_LASTCODE + 1 };

/* A class or code that the user added. */
struct added_code {
    int code, error_class;
    int member_count; /* of a class: the codes in it, besides itself */
    char *string;
};

/* The added classes among CLASS_BLOCK consecutive codes. These keep track of the highest class. */
enum { CLASS_BLOCK = 64 };

struct class_block {
    struct map_node node; /* by first code */
    uint64_t classes;     /* a bit for each code, and never 0 */
};

static char *latest_failures[ARRAY_LENGTH(class_meanings)];
static struct numbering added_codes; /* classes included */
static struct map class_blocks;

int error_last_used_class = MPI_ERR_LASTCODE;

static bool is_predefined(int code)
{
    return code >= 0 && code < (int)ARRAY_LENGTH(class_meanings) && class_meanings[code];
}

static struct added_code *find_added(int code)
{
    return numbering_find(&added_codes, (int64_t)code - FIRST_ADDED_CODE);
}

static bool is_added_class(int code)
{
    const struct added_code *added = find_added(code);
    return added && added->error_class == code;
}

bool error_is_known(int code)
{
    return is_predefined(code) || code == MPI_ERR_LASTCODE || find_added(code);
}

const char *error_meaning(int code)
{
    if (is_predefined(code))
        return class_meanings[code];
    const struct added_code *added = find_added(code);
    if (added)
        return added->string ? added->string : "";
    return code == MPI_ERR_LASTCODE ? "last error code (MPI_ERR_LASTCODE)" : "unknown error code";
}

void error_remember(int code, const char *procedure, const char *details)
{
    if (!is_predefined(code))
        return;
    free(latest_failures[code]);
    latest_failures[code] = details[0] ? format_string("%s: %s", procedure, details) : NULL;
}

int error_from_callback(int code, const char *callback)
{
    if (code == MPI_SUCCESS)
        return MPI_SUCCESS;
    return fail(error_is_known(code) ? code : MPI_ERR_OTHER, "the %s callback returned %d",
                callback, code);
}

static int reject_unknown(int code)
{
    return fail(MPI_ERR_ARG, "errorcode is %d, which is not an error code", code);
}

static int reject_not_added(int code, const char *what)
{
    return fail(MPI_ERR_ARG, "%d is not an error %s that the program added", code, what);
}

int impl_error_class(int errorcode, int *errorclass)
{
    if (!error_is_known(errorcode))
        return reject_unknown(errorcode);
    const struct added_code *added = find_added(errorcode);
    *errorclass = added ? added->error_class : errorcode;
    return MPI_SUCCESS;
}

int impl_error_string(int errorcode, char *string, int *resultlen)
{
    if (!error_is_known(errorcode))
        return reject_unknown(errorcode);
    const char *latest = is_predefined(errorcode) ? latest_failures[errorcode] : NULL;
    snprintf(string, MPI_MAX_ERROR_STRING, "%s%s%s", error_meaning(errorcode),
             latest ? ", most recently in " : "", latest ? latest : "");
    *resultlen = (int)strlen(string);
    return MPI_SUCCESS;
}

static struct added_code *add_code(int *code)
{
    struct added_code *added = allocate_zeroed(1, sizeof *added);
    *code = added->code = FIRST_ADDED_CODE + numbering_add(&added_codes, added);
    return added;
}

/* Notes that a class has come or gone. */
static void toggle_class(int code)
{
    struct map_key key = number_key((uint64_t)(code - code % CLASS_BLOCK));
    struct class_block *block = MAP_ITEM(map_find(&class_blocks, key), struct class_block, node);
    if (!block) {
        block = allocate_zeroed(1, sizeof *block);
        map_insert(&class_blocks, &block->node, key);
    }
    block->classes ^= (uint64_t)1 << code % CLASS_BLOCK;
    if (!block->classes) {
        map_remove(&class_blocks, &block->node);
        free(block);
    }
    const struct class_block *last = MAP_ITEM(map_last(&class_blocks), struct class_block, node);
    error_last_used_class =
        last ? (int)last->node.key.number + floor_log2(last->classes) : MPI_ERR_LASTCODE;
}

static void count_member(int error_class, int change)
{
    struct added_code *added = find_added(error_class);
    if (added)
        added->member_count += change;
}

int impl_add_error_class(int *errorclass)
{
    struct added_code *added = add_code(errorclass);
    added->error_class = *errorclass;
    toggle_class(*errorclass);
    return MPI_SUCCESS;
}

int impl_add_error_code(int errorclass, int *errorcode)
{
    if (!is_added_class(errorclass) && (!is_predefined(errorclass) || errorclass == MPI_SUCCESS))
        return fail(MPI_ERR_ARG, "errorclass is %d, which is not an error class", errorclass);
    add_code(errorcode)->error_class = errorclass;
    count_member(errorclass, 1);
    return MPI_SUCCESS;
}

int impl_add_error_string(int errorcode, const char *string)
{
    struct added_code *added = find_added(errorcode);
    if (!added)
        return reject_not_added(errorcode, "code");
    if (strlen(string) >= MPI_MAX_ERROR_STRING)
        return fail(MPI_ERR_ARG, "string has %zu characters, and the limit is %d", strlen(string),
                    MPI_MAX_ERROR_STRING - 1);
    free(added->string);
    added->string = copy_string(string);
    return MPI_SUCCESS;
}

int impl_remove_error_string(int errorcode)
{
    struct added_code *added = find_added(errorcode);
    if (!added)
        return reject_not_added(errorcode, "code");
    if (!added->string)
        return fail(MPI_ERR_ARG, "error code %d has no string", errorcode);
    free(added->string);
    added->string = NULL;
    return MPI_SUCCESS;
}

static int remove_code(struct added_code *added)
{
    int code = added->code;
    if (added->string)
        return fail(MPI_ERR_ARG,
                    "error %d still has a string\n"
                    "  Call MPI_Remove_error_string first.",
                    code);
    if (added->error_class == code)
        toggle_class(code);
    else
        count_member(added->error_class, -1);
    numbering_remove(&added_codes, code - FIRST_ADDED_CODE);
    free(added);
    return MPI_SUCCESS;
}

int impl_remove_error_code(int errorcode)
{
    struct added_code *added = find_added(errorcode);
    if (!added || added->error_class == errorcode)
        return reject_not_added(errorcode, "code");
    return remove_code(added);
}

/* The class must have one. */
static int first_member(int error_class)
{
    for (int code = FIRST_ADDED_CODE;; code++) {
        const struct added_code *added = find_added(code);
        if (added && added->error_class == error_class && code != error_class)
            return code;
    }
}

int impl_remove_error_class(int errorclass)
{
    struct added_code *added = find_added(errorclass);
    if (!added || added->error_class != errorclass)
        return reject_not_added(errorclass, "class");
    if (added->member_count > 0)
        return fail(MPI_ERR_ARG,
                    "error class %d still has the code %d\n"
                    "  Call MPI_Remove_error_code first.",
                    errorclass, first_member(errorclass));
    return remove_code(added);
}
