#include "lib/lifecycle/forked.h"

#include "lib/inspect/finding.h"
#include "lib/object/observer.h"

/* No error class is negative. */
enum { SKIPPED = -1 };

/* Besides these, a child may make the calls that are available at any time. */
static const char local_calls[] =
    "Finalize Get_processor_name Get_count Get_elements* Is_thread_main Query_thread Pcontrol "
    "Alloc_mem Free_mem Status_* Test_cancelled Pack* Unpack* Reduce_local Type_* Op_* Group_* "
    "Comm_rank Comm_size Comm_remote_* Comm_group Comm_compare Comm_test_inter Comm_get_* "
    "Attr_* Keyval_* Comm_create_keyval Comm_free_keyval Comm_set_attr Comm_delete_attr "
    "Win_free_keyval Win_get_* Session_get_* Errhandler_* Comm_create_errhandler "
    "Comm_set_errhandler Comm_call_errhandler Topo_test Dims_create Cart_coords Cart_get Cart_rank "
    "Cart_shift Cartdim_get Graph_get Graph_neighbors* Graphdims_get Dist_graph_neighbors*";

/* Exit handlers and destructors make these, for objects that stay the parent's. */
static const char releasing_calls[] = "Comm_free Comm_disconnect Win_free Win_detach File_close "
                                      "Request_free Session_finalize Close_port Unpublish_name";

static bool is_local(const struct call *call)
{
    if (call->procedure->flags & PROCEDURE_ANYTIME)
        return !call_is(call, "Init Init_thread Session_init");
    return call_is(call, local_calls);
}

static void admit(struct call *call, int *outcome)
{
    if (is_local(call))
        return;
    if (call_is(call, releasing_calls))
        *outcome = SKIPPED;
    else
        *outcome = fail(MPI_ERR_OTHER, "called in a forked child, which is no rank\n"
                                       "  Make this call in the parent, or use MPI_Comm_spawn.");
}

static void excuse(struct call *call, int *outcome)
{
    (void)call;
    if (*outcome == SKIPPED)
        *outcome = MPI_SUCCESS;
}

void forked_restrict_calls(void)
{
    observers_dismiss();
    findings_start();
    OBSERVE(call_starting, admit);
    OBSERVE(call_ending, excuse);
    calls_set(CALLS_OBSERVED, true);
}
