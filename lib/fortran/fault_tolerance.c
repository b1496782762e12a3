/* Fortran's names for lib/abi/fault_tolerance.c. No header of ours declares them. */
#include "lib/fortran/bindings.h"

#if defined(RINGMPI_MPICH_ABI) || defined(RINGMPI_OPENMPI_ABI)

int PMPIX_Comm_ack_failed(MPI_Comm comm, int most, int *acknowledged);
int PMPIX_Comm_agree(MPI_Comm comm, int *flag);
int PMPIX_Comm_failure_ack(MPI_Comm comm);
int PMPIX_Comm_get_failed(MPI_Comm comm, MPI_Group *failed);
int PMPIX_Comm_iagree(MPI_Comm comm, int *flag, MPI_Request *request);
int PMPIX_Comm_is_revoked(MPI_Comm comm, int *flag);
int PMPIX_Comm_revoke(MPI_Comm comm);
int PMPIX_Comm_shrink(MPI_Comm comm, MPI_Comm *newcomm);

static void report(int *ierror, int outcome)
{
    if (ierror)
        *ierror = outcome;
}

static void acknowledge(const MPI_Fint *comm, const int *most, int *acknowledged, int *ierror)
{
    report(ierror, PMPIX_Comm_ack_failed(PMPI_Comm_f2c(*comm), *most, acknowledged));
}

static void agree(const MPI_Fint *comm, int *flag, int *ierror)
{
    report(ierror, PMPIX_Comm_agree(PMPI_Comm_f2c(*comm), flag));
}

static void acknowledge_all(const MPI_Fint *comm, int *ierror)
{
    report(ierror, PMPIX_Comm_failure_ack(PMPI_Comm_f2c(*comm)));
}

static void get_failed(const MPI_Fint *comm, MPI_Fint *failed, int *ierror)
{
    MPI_Group group = MPI_GROUP_NULL;
    report(ierror, PMPIX_Comm_get_failed(PMPI_Comm_f2c(*comm), &group));
    *failed = PMPI_Group_c2f(group);
}

static void start_agreement(const MPI_Fint *comm, int *flag, MPI_Fint *request, int *ierror)
{
    MPI_Request started = MPI_REQUEST_NULL;
    report(ierror, PMPIX_Comm_iagree(PMPI_Comm_f2c(*comm), flag, &started));
    *request = PMPI_Request_c2f(started);
}

static void is_revoked(const MPI_Fint *comm, int *flag, int *ierror)
{
    report(ierror, PMPIX_Comm_is_revoked(PMPI_Comm_f2c(*comm), flag));
}

static void revoke_comm(const MPI_Fint *comm, int *ierror)
{
    report(ierror, PMPIX_Comm_revoke(PMPI_Comm_f2c(*comm)));
}

static void shrink(const MPI_Fint *comm, MPI_Fint *newcomm, int *ierror)
{
    MPI_Comm shrunk = MPI_COMM_NULL;
    report(ierror, PMPIX_Comm_shrink(PMPI_Comm_f2c(*comm), &shrunk));
    *newcomm = PMPI_Comm_c2f(shrunk);
}

#define NAMES(name, original)                                                                      \
    ALIAS(mpix_comm_##name##_, original);                                                          \
    ALIAS(pmpix_comm_##name##_, original);                                                         \
    ALIAS(mpix_comm_##name##_f08_, original);                                                      \
    ALIAS(pmpix_comm_##name##_f08_, original)

NAMES(ack_failed, acknowledge);
NAMES(agree, agree);
NAMES(failure_ack, acknowledge_all);
NAMES(failure_get_acked, get_failed);
NAMES(get_failed, get_failed);
NAMES(iagree, start_agreement);
NAMES(is_revoked, is_revoked);
NAMES(revoke, revoke_comm);
NAMES(shrink, shrink);

#endif
