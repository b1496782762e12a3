/* Lists the program's communicators where mpips can read them while the rank computes. */
#include "lib/comm/comm.h"
#include "lib/inspect/own.h"
#include "lib/monitor/monitor.h"
#include "lib/object/call.h"
#include "lib/object/observer.h"

#include <string.h>

static void copy_name(char *target, const char *name)
{
    size_t length = strnlen(name, NAME_BYTES - 1);
    memcpy(target, name, length);
    target[length] = '\0';
}

static struct roster_entry *find_entry(struct roster *roster, const struct comm *comm)
{
    for (int i = roster->count - 1; i >= 0; i--)
        if (roster->entries[i].context == comm->context)
            return &roster->entries[i];
    return NULL;
}

static void add_comm(const struct comm *comm)
{
    struct roster *roster = &own_diagnosis()->roster;
    if (roster->count == ROSTER_LENGTH) {
        roster->omitted++;
        return;
    }
    struct roster_entry *entry = &roster->entries[roster->count++];
    entry->context = comm->context;
    entry->rank = comm->rank;
    entry->size = comm->size;
    copy_name(entry->name, comm->name);
    copy_name(entry->maker, current_call ? current_call->procedure->name : "");
}

static void rename_comm(const struct comm *comm)
{
    struct roster_entry *entry = find_entry(&own_diagnosis()->roster, comm);
    if (entry)
        copy_name(entry->name, comm->name);
}

static void remove_comm(const struct comm *comm)
{
    struct roster *roster = &own_diagnosis()->roster;
    struct roster_entry *entry = find_entry(roster, comm);
    if (entry)
        *entry = roster->entries[--roster->count];
    else if (roster->omitted > 0)
        roster->omitted--;
}

void roster_start(void)
{
    OBSERVE(comm_created, add_comm);
    OBSERVE(comm_renamed, rename_comm);
    OBSERVE(comm_freed, remove_comm);
}
