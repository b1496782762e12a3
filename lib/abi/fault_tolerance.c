/* The ULFM extension of MPICH and Open MPI, but for MPIX_Comm_revoke. A failed rank ends the job,
 * so a rank that calls these has no failed peer, and each comes down to a standard call. */
#include "lib/check/exemption.h"
#include "lib/object/export.h"
#include "shm/base/base.h"

#include <mpi.h>
#include <stdlib.h>

#if defined(RINGMPI_MPICH_ABI) || defined(RINGMPI_OPENMPI_ABI)

static int check_comm(MPI_Comm comm)
{
    return PMPI_Comm_size(comm, &(int){0});
}

static int get_failed(MPI_Comm comm, MPI_Group *failed)
{
    *failed = MPI_GROUP_EMPTY;
    return check_comm(comm);
}

static int answer_zero(MPI_Comm comm, int *answer)
{
    *answer = 0;
    return check_comm(comm);
}

static int acknowledge(MPI_Comm comm, int most, int *acknowledged)
{
    (void)most;
    return answer_zero(comm, acknowledged);
}

/* Unlike a duplicate, the result has no attributes and no topology. */
static int shrink(MPI_Comm comm, MPI_Comm *newcomm)
{
    return PMPI_Comm_split(comm, 0, 0, newcomm);
}

static int free_copy(MPI_Comm comm, int keyval, void *copy, void *extra_state)
{
    (void)comm, (void)keyval, (void)extra_state;
    free(copy);
    return MPI_SUCCESS;
}

static const int *copy_that_lasts_with(MPI_Comm comm, int value)
{
    int *copy = allocate(sizeof *copy);
    *copy = value;
    int keyval;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_copy, &keyval, NULL);
    PMPI_Comm_set_attr(comm, keyval, copy);
    PMPI_Comm_free_keyval(&keyval);
    return copy;
}

static int start_agreement(MPI_Comm comm, int *flag, MPI_Request *request)
{
    int is_inter;
    int error = PMPI_Comm_test_inter(comm, &is_inter);
    if (error)
        return error;
    const void *offered = is_inter ? copy_that_lasts_with(comm, *flag) : MPI_IN_PLACE;
    /* Open MPI lets ranks start an agreement on either side of a blocking collective. */
    collectives_exempt_from_order(true);
    error = PMPI_Iallreduce(offered, flag, 1, MPI_INT, MPI_BAND, comm, request);
    collectives_exempt_from_order(false);
    return error;
}

static int agree(MPI_Comm comm, int *flag)
{
    return PMPI_Allreduce(&(int){*flag}, flag, 1, MPI_INT, MPI_BAND, comm);
}

#define NAMES(name, original)                                                                      \
    ALIAS(MPIX_Comm_##name, original);                                                             \
    ALIAS(PMPIX_Comm_##name, original)

NAMES(ack_failed, acknowledge);
NAMES(agree, agree);
NAMES(failure_ack, check_comm);
NAMES(failure_get_acked, get_failed);
NAMES(get_failed, get_failed);
NAMES(iagree, start_agreement);
NAMES(is_revoked, answer_zero);
NAMES(shrink, shrink);

#endif
