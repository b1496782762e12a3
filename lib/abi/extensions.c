/* MPICH's and Open MPI's own functions that RingMPI lacks. Programs import them, so they must
 * resolve. docs/abi.md lists them. */
#include "lib/api/frame.h"

#if defined(RINGMPI_MPICH_ABI) || defined(RINGMPI_OPENMPI_ABI)

/* Many programs ignore the code, since an error usually ends the job. */
static int refuse(const char *name, atomic_flag *has_warned)
{
    if (!atomic_flag_test_and_set_explicit(has_warned, memory_order_relaxed))
        fprintf(stderr,
                "ringmpi: warning: %s is an extension that RingMPI lacks\n"
                "  It does nothing, and returns MPI_ERR_UNSUPPORTED_OPERATION.\n",
                name);
    return MPI_ERR_UNSUPPORTED_OPERATION;
}

#define LACKING(name)                                                                              \
    static int refuse_##name(void)                                                                 \
    {                                                                                              \
        static atomic_flag has_warned = ATOMIC_FLAG_INIT;                                          \
        return refuse(#name, &has_warned);                                                         \
    }                                                                                              \
    ALIAS(name, refuse_##name);                                                                    \
    ALIAS(P##name, refuse_##name);

/* For the questions whose answer is no, such as whether MPI takes GPU memory. */
static int deny(void)
{
    return false;
}

ALIAS(MPIX_Query_cuda_support, deny);
LACKING(MPIX_Comm_revoke)

#endif

#ifdef RINGMPI_OPENMPI_ABI

ALIAS(MPIX_Query_rocm_support, deny);
LACKING(MPI_Session_set_info)
LACKING(OMPI_Affinity_str)

#endif

#ifdef RINGMPI_MPICH_ABI

static int deny_for(int subject, int *flag)
{
    (void)subject;
    *flag = false;
    return MPI_SUCCESS;
}

ALIAS(MPIX_Query_hip_support, deny);
ALIAS(MPIX_Query_ze_support, deny);
ALIAS(MPIX_GPU_query_support, deny_for);
ALIAS(MPIX_Comm_test_threadcomm, deny_for);

#define LACKING_WITH_LARGE(name) LACKING(name) LACKING(name##_c)

LACKING_WITH_LARGE(MPIX_Allreduce_enqueue)
LACKING_WITH_LARGE(MPIX_Irecv_enqueue)
LACKING_WITH_LARGE(MPIX_Isend_enqueue)
LACKING_WITH_LARGE(MPIX_Recv_enqueue)
LACKING_WITH_LARGE(MPIX_Send_enqueue)
LACKING(MPIX_Wait_enqueue)
LACKING(MPIX_Waitall_enqueue)

LACKING_WITH_LARGE(MPIX_Stream_irecv)
LACKING_WITH_LARGE(MPIX_Stream_isend)
LACKING_WITH_LARGE(MPIX_Stream_recv)
LACKING_WITH_LARGE(MPIX_Stream_send)
LACKING(MPIX_Stream_comm_create)
LACKING(MPIX_Stream_comm_create_multiplex)
LACKING(MPIX_Stream_create)
LACKING(MPIX_Stream_free)
LACKING(MPIX_Stream_progress)
LACKING(MPIX_Comm_get_stream)
LACKING(MPIX_Start_progress_thread)
LACKING(MPIX_Stop_progress_thread)

LACKING(MPIX_Threadcomm_finish)
LACKING(MPIX_Threadcomm_free)
LACKING(MPIX_Threadcomm_init)
LACKING(MPIX_Threadcomm_start)

LACKING(MPIX_Async_get_state)
LACKING(MPIX_Async_spawn)
LACKING(MPIX_Async_start)
LACKING(MPIX_Grequest_class_allocate)
LACKING(MPIX_Grequest_class_create)
LACKING(MPIX_Grequest_start)
LACKING(MPIX_Request_is_complete)

LACKING(MPIX_Comm_create_errhandler_x)
LACKING(MPIX_File_create_errhandler_x)
LACKING(MPIX_Session_create_errhandler_x)
LACKING(MPIX_Win_create_errhandler_x)
LACKING(MPIX_Op_create_x)

LACKING(MPIX_Info_set_hex)
LACKING(MPIX_Type_iov)
LACKING(MPIX_Type_iov_len)

#endif
