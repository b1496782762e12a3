/* A communicator's hints. */
#include "lib/collective/hints.h"
#include "impl/comm.h"

/* Bit i of `assertions` stands for key i. They are kept for MPI_Comm_get_info alone, because
 * matching is no faster for knowing them. */
static const char *const assertion_keys[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

int impl_comm_set_info(struct comm *comm, struct info *info)
{
    for (unsigned i = 0; info && i < ARRAY_LENGTH(assertion_keys); i++) {
        unsigned bit = 1U << i;
        bool holds = info_get_flag(info, assertion_keys[i], comm->assertions & bit);
        comm->assertions = holds ? comm->assertions | bit : comm->assertions & ~bit;
    }
    collective_take_hints(comm, info);
    return MPI_SUCCESS;
}

int impl_comm_get_info(struct comm *comm, struct info **info_used)
{
    *info_used = info_create();
    for (unsigned i = 0; i < ARRAY_LENGTH(assertion_keys); i++)
        if (strlen(assertion_keys[i]) < MPI_MAX_INFO_KEY) /* which is short in Open MPI's ABI */
            info_set_flag(*info_used, assertion_keys[i], comm->assertions & 1U << i);
    info_set(*info_used, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
    collective_report_hints(comm, *info_used);
    return MPI_SUCCESS;
}
