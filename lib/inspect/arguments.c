#include "lib/inspect/arguments.h"

#include "lib/io/file.h"
#include "lib/rma/window.h"

#include <stdio.h>
#include <string.h>

enum { INTERFACE_BUCKETS = 256 };

static struct interface *interfaces[INTERFACE_BUCKETS];
struct recent_answer recent_answers[RECENT_ANSWERS];

#define KIND_NAME(kind, name, type, null) [kind] = #name,
static const char *const kind_names[OBJECT_KIND_COUNT] = {OBJECT_KINDS(KIND_NAME)};

static enum object_kind object_kind_named(const char *name)
{
    for (int kind = OBJECT_NONE + 1; kind < OBJECT_KIND_COUNT; kind++)
        if (strcmp(name, kind_names[kind]) == 0)
            return kind;
    return strcmp(name, "any_datatype") == 0 ? OBJECT_DATATYPE : OBJECT_NONE;
}

/* Returns the text after the word. */
static const char *take_word(const char *text, char *word, size_t room)
{
    int length = (int)strcspn(text, "*, ");
    snprintf(word, room, "%.*s", length, text);
    return text + length;
}

static void parse(struct interface *interface, const struct procedure *procedure)
{
    interface->procedure = procedure;
    const char *name = procedure->name + strlen("MPI_");
    size_t length = strlen(name) - (procedure->flags & PROCEDURE_LARGE ? strlen("_c") : 0);
    snprintf(interface->name, sizeof interface->name, "%.*s", (int)length, name);

    for (const char *text = procedure->parameters; *text && interface->count < MAX_PARAMETERS;) {
        struct parameter *parameter = &interface->parameters[interface->count++];
        text = take_word(text, parameter->kind, sizeof parameter->kind);
        parameter->object_kind = object_kind_named(parameter->kind);
        parameter->is_indirect = *text == '*';
        text = take_word(text + strspn(text, "* "), parameter->name, sizeof parameter->name);
        text += strspn(text, ", ");
    }
}

struct interface *interface_of(const struct procedure *procedure)
{
    struct interface **link = &interfaces[mix64((uintptr_t)procedure) % INTERFACE_BUCKETS];
    while (*link && (*link)->procedure != procedure)
        link = &(*link)->next;
    if (!*link) {
        *link = allocate_zeroed(1, sizeof **link);
        parse(*link, procedure);
    }
    return *link;
}

int interface_find(const struct interface *interface, const char *name)
{
    for (int i = 0; i < interface->count; i++)
        if (strcmp(interface->parameters[i].name, name) == 0)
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
    const struct interface *interface = interface_of(call->procedure);
    for (int i = 0; i < interface->count; i++) {
        const struct parameter *parameter = &interface->parameters[i];
        if (!parameter->is_indirect && parameter->object_kind == kind)
            return object_find(kind, HANDLE_BITS(call->arguments[i]));
    }
    return NULL;
}

int interface_is(const struct interface *interface, const char *names)
{
    while (*names) {
        const char *rest = interface->name;
        while (*rest && *rest == *names)
            rest++, names++;
        if (*names == '*' || (!*rest && (*names == ' ' || !*names)))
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
    const struct interface *interface = interface_of(call->procedure);
    for (int i = 0; i < interface->count; i++) {
        const struct parameter *parameter = &interface->parameters[i];
        if (!parameter->is_indirect || parameter->object_kind != OBJECT_REQUEST)
            continue;
        MPI_Request *handles = (MPI_Request *)(intptr_t)call->arguments[i];
        int count = strcmp(parameter->name, "request") == 0 ? 1 : (int)call->arguments[0];
        return (struct request_array){handles, handles && count > 0 ? count : 0};
    }
    return (struct request_array){0};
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
