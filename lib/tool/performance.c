/* Performance variables. The library's counters always run, and a handle keeps a difference. */
#include "impl/tool.h"
#include "lib/p2p/queues.h"
#include "lib/p2p/send.h"
#include "lib/rma/lock.h"
#include "lib/tool/tool.h"
#include "shm/wait.h"

#define TRAFFIC(protocol, name, meaning)                                                           \
    {name "_messages", MPI_T_PVAR_CLASS_COUNTER, &protocol_counters[protocol].messages,            \
     "Messages sent " meaning},                                                                    \
    {                                                                                              \
        name "_bytes", MPI_T_PVAR_CLASS_AGGREGATE, &protocol_counters[protocol].bytes,             \
            "Bytes sent " meaning                                                                  \
    }

static const struct variable {
    const char *name;
    int class;
    const void *value; /* 64 bits */
    const char *help;
} variables[] = {
    TRAFFIC(PROTOCOL_SHORT, "short", "inside a ring"),
    TRAFFIC(PROTOCOL_EAGER, "eager", "through the pool ahead of their receive"),
    TRAFFIC(PROTOCOL_PIPELINE, "pipeline", "through the pool after a handshake"),
    TRAFFIC(PROTOCOL_DIRECT, "direct", "with a single copy"),
    {"unwatched_packets", MPI_T_PVAR_CLASS_COUNTER, &unwatched_packet_count,
     "Packets sent through a ring that the receiver was not polling"},
    {"near_store_trials", MPI_T_PVAR_CLASS_COUNTER, &transport.near.handover.trial_count,
     "Times the kind of store was chosen for ranks that share a cache with this one"},
    {"far_store_trials", MPI_T_PVAR_CLASS_COUNTER, &transport.far.handover.trial_count,
     "Times the kind of store was chosen for the other ranks"},
    {"swapped_chunks", MPI_T_PVAR_CLASS_COUNTER, &runtime.swap.taken_count,
     "Pieces sent in a chunk that this rank had just read"},
    {"sleeps", MPI_T_PVAR_CLASS_COUNTER, &wait_sleep_count, "Times a wait went to sleep"},
    {"posted_receives", MPI_T_PVAR_CLASS_LEVEL, &queues.posted_count,
     "Receives that wait for a message"},
    {"unexpected_messages", MPI_T_PVAR_CLASS_LEVEL, &queues.unexpected_count,
     "Messages that wait for a receive"},
    {"pending_sends", MPI_T_PVAR_CLASS_LEVEL, &pending_send_count, "Sends that are not complete"},
    {"window_locks", MPI_T_PVAR_CLASS_COUNTER, &win_tickets_drawn,
     "Locks taken on a window's targets, or on a whole window"},
};

struct performance_handle {
    struct tool_handle handle;
    MPI_T_pvar_session session;
    const struct variable *variable;
    bool running;
    uint64_t offset; /* the value, less the library's counter while running */
};

const struct catalog performance_catalog = {CATALOG(variables)};

/* A level is always running, and cannot be written. */
static bool is_level(const struct variable *variable)
{
    return variable->class == MPI_T_PVAR_CLASS_LEVEL;
}

int impl_t_pvar_get_num(int *num_pvar)
{
    return catalog_count(&performance_catalog, num_pvar);
}

int impl_t_pvar_get_index(const char *name, int var_class, int *pvar_index)
{
    int index;
    int error = catalog_find(&performance_catalog, name, &index);
    if (error || variables[index].class != var_class)
        return error ? error : MPI_T_ERR_INVALID_NAME;
    TOOL_STORE(pvar_index, index);
    return MPI_SUCCESS;
}

int impl_t_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                         MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                         int *bind, int *readonly, int *continuous, int *atomic)
{
    int error = catalog_check(&performance_catalog, pvar_index);
    if (error)
        return error;
    const struct variable *variable = &variables[pvar_index];
    tool_store_text(name, name_len, variable->name);
    tool_store_text(desc, desc_len, variable->help);
    TOOL_STORE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    TOOL_STORE(var_class, variable->class);
    TOOL_STORE(datatype, MPI_UNSIGNED_LONG_LONG);
    TOOL_STORE(enumtype, MPI_T_ENUM_NULL);
    TOOL_STORE(bind, MPI_T_BIND_NO_OBJECT);
    TOOL_STORE(readonly, is_level(variable));
    TOOL_STORE(continuous, is_level(variable));
    TOOL_STORE(atomic, !is_level(variable));
    return MPI_SUCCESS;
}

static struct list *members_of(MPI_T_pvar_session session)
{
    return &((struct tool_handle *)session)->members;
}

static int check_member(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    int error = tool_handle_check(TOOL_SESSION, session);
    if (!error)
        error = tool_handle_check(TOOL_PERFORMANCE, handle);
    if (!error && ((struct performance_handle *)handle)->session != session)
        return MPI_T_ERR_INVALID_HANDLE;
    return error;
}

int impl_t_pvar_session_create(MPI_T_pvar_session *session)
{
    TOOL_STORE(session, tool_handle_create(TOOL_SESSION, sizeof(struct tool_handle), NULL));
    return session ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

int impl_t_pvar_session_free(MPI_T_pvar_session *session)
{
    int error = session ? tool_handle_check(TOOL_SESSION, *session) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    tool_handle_free(*session);
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int impl_t_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void *obj_handle,
                             MPI_T_pvar_handle *handle, int *count)
{
    (void)obj_handle;
    int error = handle ? tool_handle_check(TOOL_SESSION, session) : MPI_T_ERR_INVALID;
    if (!error)
        error = catalog_check(&performance_catalog, pvar_index);
    if (error)
        return error;
    struct performance_handle *created =
        tool_handle_create(TOOL_PERFORMANCE, sizeof *created, members_of(session));
    created->session = session;
    created->variable = &variables[pvar_index];
    created->running = is_level(created->variable);
    *handle = (MPI_T_pvar_handle)created;
    TOOL_STORE(count, 1);
    return MPI_SUCCESS;
}

int impl_t_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    int error = handle ? check_member(session, *handle) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    tool_handle_free(*handle);
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

enum handling { READ, START, STOP, RESET, READ_AND_RESET, WRITE };

/* `value` is what is read or written. */
static int act(struct performance_handle *handle, enum handling action, unsigned long long *value)
{
    if (action != READ && is_level(handle->variable))
        return action <= STOP ? MPI_T_ERR_PVAR_NO_STARTSTOP : MPI_T_ERR_PVAR_NO_WRITE;
    uint64_t counter = __atomic_load_n((const uint64_t *)handle->variable->value, __ATOMIC_RELAXED);
    uint64_t current = handle->offset + (handle->running ? counter : 0);
    if (action == READ || action == READ_AND_RESET)
        *value = current;
    if (action == START || action == STOP)
        handle->running = action == START;
    else if (action != READ)
        current = action == WRITE ? *value : 0;
    handle->offset = current - (handle->running ? counter : 0);
    return MPI_SUCCESS;
}

static int act_on_one(MPI_T_pvar_session session, MPI_T_pvar_handle handle, enum handling action,
                      void *value)
{
    int error = check_member(session, handle);
    if (!error)
        error = value ? act((struct performance_handle *)handle, action, value) : MPI_T_ERR_INVALID;
    return error;
}

static int act_on_any(MPI_T_pvar_session session, MPI_T_pvar_handle handle, enum handling action)
{
    unsigned long long unused = 0;
    if (handle != MPI_T_PVAR_ALL_HANDLES)
        return act_on_one(session, handle, action, &unused);
    int error = tool_handle_check(TOOL_SESSION, session);
    if (error)
        return error;
    LIST_FOR_EACH (link, members_of(session))
        act(CONTAINER_OF(link, struct performance_handle, handle.link), action, &unused);
    return MPI_SUCCESS;
}

int impl_t_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return act_on_any(session, handle, START);
}

int impl_t_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return act_on_any(session, handle, STOP);
}

int impl_t_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
    return act_on_any(session, handle, RESET);
}

int impl_t_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    return act_on_one(session, handle, READ, buf);
}

int impl_t_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *buf)
{
    return act_on_one(session, handle, READ_AND_RESET, buf);
}

int impl_t_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void *buf)
{
    return act_on_one(session, handle, WRITE, (void *)buf);
}
