#include "lib/inspect/arguments.h"

#include "lib/datatype/datatype.h"
#include "lib/io/file.h"
#include "lib/rma/window.h"

#include <string.h>

struct recent_answer recent_answers[RECENT_ANSWERS];

/* Two questions of one loop may have the same place, so an answer moves next door when it must go.
 */
int procedure_ask(struct recent_answer *recent, const struct procedure *procedure,
                  const char *words, procedure_question *answer)
{
    struct recent_answer *neighbour = &recent_answers[(recent - recent_answers) ^ 1];
    if (neighbour->procedure == procedure && neighbour->words == words)
        return neighbour->value;
    int value = answer(procedure, words);
    if (recent->procedure)
        *neighbour = *recent;
    *recent = (struct recent_answer){procedure, words, value};
    return value;
}

int procedure_find(const struct procedure *procedure, const char *name)
{
    for (int i = 0; i < procedure->parameter_count; i++)
        if (strcmp(procedure->parameters[i].name, name) == 0)
            return i;
    return -1;
}

int64_t call_number(const struct call *call, const char *name)
{
    int position = call_find(call, name);
    return position < 0 ? 0 : call->arguments[position];
}

void *call_pointer(const struct call *call, const char *name)
{
    return (void *)(intptr_t)call_number(call, name);
}

struct datatype *call_datatype(const struct call *call, const char *name)
{
    return (struct datatype *)object_find(OBJECT_DATATYPE, HANDLE_BITS(call_number(call, name)));
}

void *call_object(const struct call *call, enum object_kind kind)
{
    for (int i = 0; i < call->procedure->parameter_count; i++) {
        const struct parameter *parameter = &call->procedure->parameters[i];
        if (!parameter->is_indirect && parameter->object_kind == kind)
            return object_find(kind, HANDLE_BITS(call->arguments[i]));
    }
    return NULL;
}

int procedure_is(const struct procedure *procedure, const char *names)
{
    const char *end = procedure->name + procedure_name_length(procedure);
    while (*names) {
        const char *rest = procedure->name + strlen("MPI_");
        while (rest < end && *rest == *names)
            rest++, names++;
        if (*names == '*' || (rest == end && (*names == ' ' || !*names)))
            return true;
        names += strcspn(names, " ");
        names += *names == ' ';
    }
    return false;
}

uint64_t call_hash(const struct call *call, int count)
{
    uint64_t hash = mix64((uintptr_t)call->procedure);
    for (int i = 0; i < count; i++)
        hash += mix64((uint64_t)call->arguments[i] + ((uint64_t)(i + 1) << 56));
    return hash;
}

struct request_array call_requests(const struct call *call)
{
    for (int i = 0; i < call->procedure->parameter_count; i++) {
        const struct parameter *parameter = &call->procedure->parameters[i];
        if (!parameter->is_indirect || parameter->object_kind != OBJECT_REQUEST)
            continue;
        MPI_Request *handles = (MPI_Request *)(intptr_t)call->arguments[i];
        int count = strcmp(parameter->name, "request") == 0 ? 1 : (int)call->arguments[0];
        return (struct request_array){handles, handles && count > 0 ? count : 0};
    }
    return (struct request_array){0};
}

struct request_array request_array_copy(struct request_array requests)
{
    size_t bytes = (size_t)requests.count * sizeof *requests.handles;
    requests.handles = bytes ? memcpy(allocate(bytes), requests.handles, bytes) : NULL;
    return requests;
}

struct comm *call_comm(const struct call *call)
{
    const struct win *win = call_object(call, OBJECT_WIN);
    const struct file *file = call_object(call, OBJECT_FILE);
    if (call_is(call, "Win_free") && call_pointer(call, "win"))
        win = win_from_handle(*(MPI_Win *)call_pointer(call, "win"));
    if (call_is(call, "File_close") && call_pointer(call, "fh"))
        file = file_from_handle(*(MPI_File *)call_pointer(call, "fh"));
    if (win || file)
        return win ? win->comm : file->comm;
    return call_is(call, "Finalize") ? &comm_world : call_object(call, OBJECT_COMM);
}

bool call_has_polled_in_vain(const struct call *call)
{
    if (!call_is(call, POLLING_CALLS))
        return false;
    const int *found = call_pointer(call, call_has(call, "flag") ? "flag" : "outcount");
    return found && *found == 0;
}

int64_t call_target_bytes(const struct call *call)
{
    bool is_single = !call_has(call, "target_count");
    const struct datatype *datatype =
        call_datatype(call, is_single ? "datatype" : "target_datatype");
    int64_t count = is_single ? 1 : call_number(call, "target_count");
    return datatype ? datatype->type->size * count : 0;
}
