#include "lib/check/windows.h"

#include "lib/check/amount.h"
#include "lib/datatype/datatype.h"
#include "lib/datatype/op.h"
#include "lib/inspect/finding.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_memory_exists(const struct visit *visit)
{
    uintptr_t base = (uintptr_t)call_number(visit->call, "base");
    int64_t size = call_number(visit->call, "size");
    uintptr_t in_page = base % (uintptr_t)getpagesize();
    if (base && size > 0 && msync((void *)(base - in_page), in_page + (size_t)size, MS_ASYNC) != 0)
        finding_report("bad-window", visit->site,
                       "the window's memory does not exist\n"
                       "  Not all of the %" PRId64 " bytes at base, %#" PRIxPTR ", are mapped.\n"
                       "  Allocate them first, or use MPI_Win_allocate.",
                       size, base);
}

static struct buffer buffer_argument(const struct call *call, const char *count,
                                     const char *datatype)
{
    if (!call_has(call, count))
        return buffer_of(NULL, 1, call_datatype(call, "datatype"));
    return buffer_of(NULL, call_number(call, count), call_datatype(call, datatype));
}

static void check_signatures(const struct visit *visit, const char *side, struct buffer local,
                             struct buffer target)
{
    int64_t bytes = min64(buffer_bytes(local), buffer_bytes(target));
    if (amounts_match(amount_of(local.type, bytes), amount_of(target.type, bytes)))
        return;
    finding_report(
        "type-mismatch", visit->site,
        "type signatures differ\n  The %s has %s, and the target %s.\n"
        "  Use the same basic types, in the same order, on both sides.",
        side, amount_words(amount_of(local.type, buffer_bytes(local)), &runtime.segment).text,
        amount_words(amount_of(target.type, buffer_bytes(target)), &runtime.segment).text);
}

static void check_operation(const struct visit *visit)
{
    const struct call *call = visit->call;
    const struct op *op = call_object(call, OBJECT_OP);
    struct buffer target = buffer_argument(call, "target_count", "target_datatype");
    if (call_has(call, "result_addr"))
        check_signatures(visit, "result", buffer_argument(call, "result_count", "result_datatype"),
                         target);
    if (!op || op->kind != REDUCE_NO_OP)
        check_signatures(visit, "origin", buffer_argument(call, "origin_count", "origin_datatype"),
                         target);
}

void windows_leave(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (call_is(call, "Win_create Win_attach"))
        check_memory_exists(visit);
    if (call_has(call, "target_rank") && call_number(call, "target_rank") != MPI_PROC_NULL)
        check_operation(visit);
}
