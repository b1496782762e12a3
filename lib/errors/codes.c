#include "lib/errors/codes.h"

#include "impl/errors.h"
#include "shm/base/map.h"
#include "shm/base/numbering.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLASS(name, meaning) [name] = (meaning " (" #name ")")

static const char *const class_meanings[] = {
    [MPI_SUCCESS] = "no error (MPI_SUCCESS)",
    CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    CLASS(MPI_ERR_COUNT, "invalid count"),
    CLASS(MPI_ERR_TYPE, "invalid datatype"),
    CLASS(MPI_ERR_TAG, "invalid tag"),
    CLASS(MPI_ERR_COMM, "invalid communicator"),
    CLASS(MPI_ERR_RANK, "invalid rank"),
    CLASS(MPI_ERR_REQUEST, "invalid request"),
    CLASS(MPI_ERR_ROOT, "invalid root"),
    CLASS(MPI_ERR_GROUP, "invalid group"),
    CLASS(MPI_ERR_OP, "invalid operation"),
    CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    CLASS(MPI_ERR_ARG, "invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "message truncated"),
    CLASS(MPI_ERR_OTHER, "error of no other class"),
    CLASS(MPI_ERR_INTERN, "internal error"),
    CLASS(MPI_ERR_PENDING, "request still pending"),
    CLASS(MPI_ERR_IN_STATUS, "the statuses hold the error codes"),
    CLASS(MPI_ERR_ACCESS, "permission denied"),
    CLASS(MPI_ERR_AMODE, "invalid access mode"),
    CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    CLASS(MPI_ERR_BASE, "invalid base address"),
    CLASS(MPI_ERR_CONVERSION, "a data conversion function failed"),
    CLASS(MPI_ERR_DISP, "invalid displacement"),
    CLASS(MPI_ERR_DUP_DATAREP, "data representation already registered"),
    CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    CLASS(MPI_ERR_FILE, "invalid file handle"),
    CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    CLASS(MPI_ERR_INFO, "invalid info object"),
    CLASS(MPI_ERR_IO, "input or output error"),
    CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    CLASS(MPI_ERR_NAME, "service name not published"),
    CLASS(MPI_ERR_NO_MEM, "out of memory"),
    CLASS(MPI_ERR_NOT_SAME, "arguments differ between ranks"),
    CLASS(MPI_ERR_NO_SPACE, "no space left"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    CLASS(MPI_ERR_PORT, "invalid port"),
    CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    CLASS(MPI_ERR_READ_ONLY, "read-only file or file system"),
    CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached"),
    CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    CLASS(MPI_ERR_RMA_RANGE, "target outside the window"),
    CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    CLASS(MPI_ERR_RMA_SYNC, "wrong synchronisation of a window"),
    CLASS(MPI_ERR_SERVICE, "invalid service name"),
    CLASS(MPI_ERR_SIZE, "invalid size"),
    CLASS(MPI_ERR_SPAWN, "processes cannot be spawned"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(MPI_ERR_WIN, "invalid window"),
    CLASS(MPI_ERR_RMA_FLAVOR, "wrong flavour of window"),
    CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large to store"),
    CLASS(MPI_ERR_SESSION, "invalid session"),
#if MPI_ERR_ERRHANDLER != MPI_ERR_ARG
    CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
#endif
    CLASS(MPI_ERR_ABI, "conflicting ABI settings"),
    CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot start"),
    CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "the tool information is not accessible now"),
    CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not initialised"),
    CLASS(MPI_T_ERR_NOT_SUPPORTED, "the tool interface does not support this"),
    CLASS(MPI_T_ERR_MEMORY, "the tool interface is out of memory"),
    CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    CLASS(MPI_T_ERR_INVALID_SESSION, "invalid performance session"),
    CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid tool handle"),
    CLASS(MPI_T_ERR_INVALID_NAME, "invalid name"),
    CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no tool handle is left"),
    CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no performance session is left"),
    CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can never be set"),
    CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written"),
    CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and reset at once"),
#ifdef MPIX_ERR_REVOKED
    CLASS(MPIX_ERR_PROC_FAILED, "a process has failed"),
    CLASS(MPIX_ERR_PROC_FAILED_PENDING, "a possible sender has failed"),
    CLASS(MPIX_ERR_REVOKED, "the communicator was revoked"),
#endif
};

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
