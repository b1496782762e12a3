#include "lib/network/calls.h"

#include "lib/inspect/sides.h"

/* A procedure that is in no list sees all that has happened by its time, which is always right. */
static const struct {
    int trait;
    const char *names;
} lists[] = {
    {CALL_IS_LOCAL,
     "Comm_rank Comm_size Comm_remote_size Comm_test_inter Comm_get_* Type_* Get_count "
     "Get_elements* Get_address Get_processor_name Pack* Unpack* Group_* Info_* Op_* Cart_coords "
     "Cart_rank Cart_shift Cart_get Error* Dims_create Reduce_local Status_* Initialized Finalized "
     "Query_thread Is_thread_main Alloc_mem Free_mem Abort"},
    {CALL_IS_BLIND,
     "Send* Ssend* Rsend* Isend* Issend Irsend Recv* Irecv Start* Probe Mprobe Wait Waitall"},
    {CALL_POLLS, POLLING_CALLS " Win_flush* Win_unlock*"},
    {CALL_IS_ON_WINDOW, "Win_*"},
    {CALL_TAKES_ANY, "Waitany Testany Request_get_status_any"},
    {CALL_MOVES_SHARED_POINTER,
     "File_read_shared File_write_shared File_iread_shared File_iwrite_shared"},
};

int procedure_traits(const struct procedure *procedure, const char *question)
{
    (void)question;
    int traits = procedure_find(procedure, "target_rank") >= 0 ? CALL_IS_ON_WINDOW : 0;
    if (collective_form_of(&(struct call){.procedure = procedure}))
        traits |= CALL_IS_BLIND;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        if (procedure_is(procedure, lists[i].names))
            traits |= lists[i].trait;
    return traits;
}
