/* Events, and their one source. Each is delivered at once, so none is ever dropped. */
#include "impl/tool.h"
#include "lib/object/observer.h"
#include "lib/p2p/send.h"
#include "lib/process/runtime.h"
#include "lib/tool/tool.h"

#include <string.h>

enum { EVENT_WORLD_STARTED, EVENT_WORLD_ENDING, EVENT_ELEMENTS = 2, SAFETY_LEVELS = 4 };

static const struct {
    struct enumeration elements; /* named after the event */
    const char *help;
} events[] = {
    [EVENT_WORLD_STARTED] = {{"world_started", (const char *const[]){"rank", "size", NULL}},
                             "MPI_Init is about to return"},
    [EVENT_WORLD_ENDING] = {{"world_ending", (const char *const[]){"messages", "bytes", NULL}},
                            "MPI_Finalize was called, after sending this much"},
};

static const MPI_T_cb_safety safety_levels[SAFETY_LEVELS] = {
    MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_THREAD_SAFE,
    MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};

struct registration {
    struct tool_handle handle;
    struct {
        MPI_T_event_cb_function *function;
        void *user_data;
    } callbacks[SAFETY_LEVELS];
};

struct instance {
    int64_t timestamp;
    MPI_Count elements[EVENT_ELEMENTS];
};

const struct catalog event_catalog = {CATALOG(events)};
static const struct catalog source_catalog = {.count = 1};

static struct list registrations[ARRAY_LENGTH(events)];

/* Any callback is safe enough here, so the least restricted one gets the event. */
static void deliver(struct registration *registration, struct instance *instance)
{
    int level = 0;
    while (level < SAFETY_LEVELS && !registration->callbacks[level].function)
        level++;
    if (level < SAFETY_LEVELS)
        registration->callbacks[level].function(
            (MPI_T_event_instance)instance, (MPI_T_event_registration)registration,
            MPI_T_CB_REQUIRE_NONE, registration->callbacks[level].user_data);
}

static int raise_event(int event, struct instance instance)
{
    instance.timestamp = clock_nanoseconds();
    /* A callback may free any handle, or add one, so each goes to the back before its turn. */
    struct list *group = &registrations[event];
    struct list end;
    list_append(group, &end);
    for (struct list *link; (link = group->next) != &end;) {
        list_remove(link);
        list_append(group, link);
        deliver(CONTAINER_OF(link, struct registration, handle.link), &instance);
    }
    list_remove(&end);
    return MPI_SUCCESS;
}

static void world_started(void)
{
    raise_event(EVENT_WORLD_STARTED, (struct instance){.elements = {runtime.rank, runtime.size}});
}

static void world_ending(void)
{
    struct instance totals = {0};
    for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
        totals.elements[0] += (MPI_Count)protocol_counters[protocol].messages;
        totals.elements[1] += (MPI_Count)protocol_counters[protocol].bytes;
    }
    raise_event(EVENT_WORLD_ENDING, totals);
}

static void listen_once(void)
{
    if (registrations[0].next)
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(events); i++)
        list_init(&registrations[i]);
    OBSERVE(world_started, world_started);
    OBSERVE(world_ending, world_ending);
}

int impl_t_source_get_num(int *num_sources)
{
    return catalog_count(&source_catalog, num_sources);
}

int impl_t_source_get_info(int source_index, char *name, int *name_len, char *desc, int *desc_len,
                           MPI_T_source_order *ordering, MPI_Count *ticks_per_second,
                           MPI_Count *max_ticks, MPI_Info *info)
{
    int error = catalog_check(&source_catalog, source_index);
    if (error)
        return error;
    tool_store_text(name, name_len, "process");
    tool_store_text(desc, desc_len, "This process, on the clock of MPI_Wtime");
    TOOL_STORE(ordering, MPI_T_SOURCE_ORDERED);
    TOOL_STORE(ticks_per_second, 1000000000);
    TOOL_STORE(max_ticks, INT64_MAX);
    tool_store_no_hints(info);
    return MPI_SUCCESS;
}

int impl_t_source_get_timestamp(int source_index, MPI_Count *timestamp)
{
    TOOL_STORE(timestamp, clock_nanoseconds());
    return catalog_check(&source_catalog, source_index);
}

int impl_t_event_get_num(int *num_events)
{
    return catalog_count(&event_catalog, num_events);
}

int impl_t_event_get_index(const char *name, int *event_index)
{
    return catalog_find(&event_catalog, name, event_index);
}

int impl_t_event_get_info(int event_index, char *name, int *name_len, int *verbosity,
                          MPI_Datatype *array_of_datatypes, MPI_Aint *array_of_displacements,
                          int *num_elements, MPI_T_enum *enumtype, MPI_Info *info, char *desc,
                          int *desc_len, int *bind)
{
    int error = catalog_check(&event_catalog, event_index);
    if (error)
        return error;
    for (int i = 0; num_elements && i < *num_elements && i < EVENT_ELEMENTS; i++) {
        if (array_of_datatypes)
            array_of_datatypes[i] = MPI_COUNT;
        if (array_of_displacements)
            array_of_displacements[i] = i * (MPI_Aint)sizeof(MPI_Count);
    }
    tool_store_text(name, name_len, events[event_index].elements.name);
    tool_store_text(desc, desc_len, events[event_index].help);
    TOOL_STORE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    TOOL_STORE(num_elements, EVENT_ELEMENTS);
    TOOL_STORE(enumtype, (MPI_T_enum)&events[event_index].elements);
    TOOL_STORE(bind, MPI_T_BIND_NO_OBJECT);
    tool_store_no_hints(info);
    return MPI_SUCCESS;
}

int impl_t_event_handle_alloc(int event_index, void *obj_handle, MPI_Info info,
                              MPI_T_event_registration *event_registration)
{
    (void)obj_handle;
    (void)info;
    int error = event_registration ? catalog_check(&event_catalog, event_index) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    listen_once();
    *event_registration = tool_handle_create(TOOL_REGISTRATION, sizeof(struct registration),
                                             &registrations[event_index]);
    return MPI_SUCCESS;
}

int impl_t_event_handle_free(MPI_T_event_registration event_registration, void *user_data,
                             MPI_T_event_free_cb_function *free_cb_function)
{
    int error = tool_handle_check(TOOL_REGISTRATION, event_registration);
    if (error)
        return error;
    if (free_cb_function)
        free_cb_function(event_registration, MPI_T_CB_REQUIRE_NONE, user_data);
    tool_handle_free(event_registration);
    return MPI_SUCCESS;
}

int impl_t_event_register_callback(MPI_T_event_registration event_registration,
                                   MPI_T_cb_safety cb_safety, MPI_Info info, void *user_data,
                                   MPI_T_event_cb_function *event_cb_function)
{
    (void)info;
    int error = tool_handle_check(TOOL_REGISTRATION, event_registration);
    struct registration *registration = (struct registration *)event_registration;
    for (int level = 0; !error && level < SAFETY_LEVELS; level++) {
        if (safety_levels[level] != cb_safety)
            continue;
        registration->callbacks[level].function = event_cb_function;
        registration->callbacks[level].user_data = user_data;
        return MPI_SUCCESS;
    }
    return error ? error : MPI_T_ERR_INVALID;
}

int impl_t_event_set_dropped_handler(MPI_T_event_registration event_registration,
                                     MPI_T_event_dropped_cb_function *dropped_cb_function)
{
    (void)dropped_cb_function;
    return tool_handle_check(TOOL_REGISTRATION, event_registration);
}

int impl_t_event_handle_set_info(MPI_T_event_registration event_registration, MPI_Info info)
{
    (void)info;
    return tool_handle_check(TOOL_REGISTRATION, event_registration);
}

int impl_t_event_handle_get_info(MPI_T_event_registration event_registration, MPI_Info *info_used)
{
    int error = tool_handle_check(TOOL_REGISTRATION, event_registration);
    if (!error)
        tool_store_no_hints(info_used);
    return error;
}

int impl_t_event_callback_set_info(MPI_T_event_registration event_registration,
                                   MPI_T_cb_safety cb_safety, MPI_Info info)
{
    (void)cb_safety;
    return impl_t_event_handle_set_info(event_registration, info);
}

int impl_t_event_callback_get_info(MPI_T_event_registration event_registration,
                                   MPI_T_cb_safety cb_safety, MPI_Info *info_used)
{
    (void)cb_safety;
    return impl_t_event_handle_get_info(event_registration, info_used);
}

static int copy_out(void *to, MPI_T_event_instance instance, size_t offset, size_t bytes)
{
    if (!instance)
        return MPI_T_ERR_INVALID_HANDLE;
    if (!to)
        return MPI_T_ERR_INVALID;
    memcpy(to, (const char *)instance + offset, bytes);
    return MPI_SUCCESS;
}

int impl_t_event_read(MPI_T_event_instance event_instance, int element_index, void *buffer)
{
    if (element_index < 0 || element_index >= EVENT_ELEMENTS)
        return MPI_T_ERR_INVALID_INDEX;
    size_t offset = offsetof(struct instance, elements) + (size_t)element_index * sizeof(MPI_Count);
    return copy_out(buffer, event_instance, offset, sizeof(MPI_Count));
}

int impl_t_event_copy(MPI_T_event_instance event_instance, void *buffer)
{
    return copy_out(buffer, event_instance, offsetof(struct instance, elements),
                    EVENT_ELEMENTS * sizeof(MPI_Count));
}

int impl_t_event_get_timestamp(MPI_T_event_instance event_instance, MPI_Count *event_timestamp)
{
    return copy_out(event_timestamp, event_instance, offsetof(struct instance, timestamp),
                    sizeof(MPI_Count));
}

int impl_t_event_get_source(MPI_T_event_instance event_instance, int *source_index)
{
    TOOL_STORE(source_index, 0);
    return event_instance ? MPI_SUCCESS : MPI_T_ERR_INVALID_HANDLE;
}
