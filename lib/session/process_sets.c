/* The process sets of a session, which are the two that the standard requires. */
#include "impl/session.h"
#include "lib/comm/group.h"
#include "lib/info/info.h"
#include "lib/object/checks.h"
#include "lib/process/peer.h"

#include <strings.h>

enum process_set { SET_WORLD, SET_SELF, SET_COUNT };

static const char *const set_names[SET_COUNT] = {"mpi://WORLD", "mpi://SELF"};

static int find_set(const char *name, enum process_set *set)
{
    for (*set = 0; *set < SET_COUNT; ++*set)
        if (strcasecmp(name, set_names[*set]) == 0)
            return MPI_SUCCESS;
    return fail(MPI_ERR_ARG, "there is no process set \"%s\"\n  The sets are %s and %s.", name,
                set_names[SET_WORLD], set_names[SET_SELF]);
}

int impl_session_get_num_psets(int *npset_names)
{
    *npset_names = SET_COUNT;
    return MPI_SUCCESS;
}

int impl_session_get_nth_pset(int n, int *pset_len, char *pset_name)
{
    if (n < 0 || n >= SET_COUNT)
        return fail(MPI_ERR_ARG, "n is %d, and there are %d process sets", n, SET_COUNT);
    if (*pset_len < 0)
        return reject_negative(MPI_ERR_ARG, *pset_len, "pset_len");
    if (*pset_len > 0 && !pset_name)
        return reject_null(MPI_ERR_ARG, "pset_name");
    copy_out_string(set_names[n], pset_name, pset_len);
    return MPI_SUCCESS;
}

int impl_session_get_pset_info(const char *pset_name, struct info **info)
{
    enum process_set set;
    int error = find_set(pset_name, &set);
    if (error)
        return error;
    *info = info_create();
    info_set_number(*info, "mpi_size", set == SET_WORLD ? runtime.size : 1);
    return MPI_SUCCESS;
}

int impl_group_from_session_pset(struct session *session, const char *pset_name,
                                 struct group **newgroup)
{
    enum process_set set;
    int error = find_set(pset_name, &set);
    if (error)
        return error;
    struct peer *self = peer_self();
    *newgroup = set == SET_WORLD ? group_of_world(session) : group_create(&self, 1, session);
    (*newgroup)->user_references++;
    return MPI_SUCCESS;
}
