#include "lib/inspect/sides.h"

#include "lib/comm/comm.h"
#include "lib/comm/topology.h"
#include "lib/datatype/datatype.h"

static const struct collective_form forms[] = {
    {"Bcast* Ibcast", FLOW_FROM_ROOT, false, false},
    {"Scatter* Iscatter*", FLOW_FROM_ROOT, true, false},
    {"Gather* Igather*", FLOW_TO_ROOT, false, true},
    {"Reduce Reduce_init Ireduce", FLOW_TO_ROOT, false, false},
    {"Allgather* Iallgather*", FLOW_AMONG_ALL, false, true},
    {"Alltoall* Ialltoall*", FLOW_AMONG_ALL, true, true},
    {"Allreduce* Iallreduce Scan* Iscan Exscan* Iexscan", FLOW_AMONG_ALL, false, false},
    {"Reduce_scatter* Ireduce_scatter*", FLOW_AMONG_ALL, true, false},
    {"Barrier* Ibarrier Neighbor_* Ineighbor_* Finalize Comm_dup* Comm_idup* Comm_split* "
     "Comm_create Comm_spawn* Comm_accept Comm_connect Intercomm_merge Cart_create Cart_sub "
     "Graph_create Dist_graph_create* Win_create Win_create_dynamic Win_allocate* Win_fence "
     "Win_free File_open File_close File_sync File_set_view File_set_size File_read_all "
     "File_write_all File_read_at_all File_write_at_all File_read_ordered File_write_ordered",
     FLOW_UNCHECKED, false, false},
};

static int find_form(const struct procedure *procedure, const char *question)
{
    (void)question;
    for (int i = 0; i < (int)ARRAY_LENGTH(forms); i++)
        if (procedure_is(procedure, forms[i].names))
            return i;
    return -1;
}

const struct collective_form *collective_form_of(const struct call *call)
{
    int index = call_ask(call, "which collective?", find_form);
    return index < 0 ? NULL : &forms[index];
}

static struct dtype *type_of_block(const struct side *side, int index)
{
    const struct datatype *datatype = side->types ? datatype_from_handle(side->types[index]) : NULL;
    return datatype ? datatype->type : side->type;
}

struct buffer side_block(const struct side *side, int index, int64_t elements_before)
{
    int64_t count = side->counts.items ? number_at(side->counts, index) : side->count;
    struct dtype *type = type_of_block(side, index);
    if (!type)
        return buffer_of_bytes(NULL, 0);
    int64_t first =
        side->displacements.items ? number_at(side->displacements, index) : elements_before;
    uintptr_t offset = (uintptr_t)first * (uintptr_t)(side->types ? 1 : type->extent);
    return (struct buffer){(void *)((uintptr_t)side->base + offset), count, type};
}

/* The names that a side's parameters may have, most particular first. */
struct side_names {
    const char *buffer, *counts, *count, *displacements, *types, *type;
};

static const struct side_names send_names = {"sendbuf", "sendcounts", "sendcount",
                                             "sdispls", "sendtypes",  "sendtype"};
static const struct side_names receive_names = {"recvbuf", "recvcounts", "recvcount",
                                                "rdispls", "recvtypes",  "recvtype"};

static const char *either(const struct call *call, const char *name, const char *other_name)
{
    return call_has(call, name) ? name : other_name;
}

static struct side read_side(const struct call *call, const struct side_names *names,
                             int block_count)
{
    size_t item_bytes = call->procedure->flags & PROCEDURE_LARGE ? sizeof(int64_t) : sizeof(int);
    const struct datatype *datatype = call_datatype(call, either(call, names->type, "datatype"));
    struct side side = {
        .name = either(call, names->buffer, "buffer"),
        .block_count = block_count,
        .count = call_number(call, either(call, names->count, "count")),
        .type = datatype && datatype->committed ? datatype->type : NULL,
        .counts = {call_pointer(call, names->counts), item_bytes},
        .types = call_pointer(call, names->types),
    };
    side.base = call_pointer(call, side.name);
    side.touches_memory = block_count > 0 && side.base != MPI_IN_PLACE;
    if (call_has(call, names->counts)) {
        side.count = -1;
        const void *displacements =
            call_pointer(call, either(call, names->displacements, "displs"));
        side.displacements = (struct numbers){displacements, item_bytes};
    }
    return side;
}

bool side_is_valid(const struct side *side)
{
    for (int i = 0; i < side->block_count; i++) {
        int64_t count = side->counts.items ? number_at(side->counts, i) : side->count;
        const struct dtype *type = type_of_block(side, i);
        int64_t bytes;
        if (count < 0 ||
            (count > 0 && (!type || __builtin_mul_overflow(count, type->size, &bytes))))
            return false;
    }
    return true;
}

/* The block of `whole` that is this rank's own, as a side that touches no memory. */
static struct side own_block(const struct side *whole, int rank)
{
    struct buffer block = side_block(whole, rank, 0);
    return (struct side){.block_count = 1, .count = block.count, .type = block.type};
}

static bool resolve_in_place(struct sides *sides, const struct collective_form *form, int rank)
{
    struct side *in_place = sides->send.base == MPI_IN_PLACE ? &sides->send : &sides->receive;
    const struct side *other = in_place == &sides->send ? &sides->receive : &sides->send;
    if (in_place->base != MPI_IN_PLACE || in_place->block_count == 0)
        return true;
    if (other->block_count == 0 || !side_is_valid(other))
        return false;
    *in_place = form->splits_send == form->splits_receive ? *other : own_block(other, rank);
    in_place->touches_memory = false;
    return true;
}

/* These calls give the sizes of the results, and each rank sends a block of each size. */
static bool read_reduce_scatter(struct sides *sides, const struct call *call,
                                const struct comm *comm)
{
    struct side results = read_side(call, &receive_names, comm->size);
    if (comm_is_inter(comm) || !side_is_valid(&results))
        return false;
    void *input = call_pointer(call, "sendbuf");
    sides->send = results;
    sides->send.name = "sendbuf";
    sides->send.base = input;
    sides->send.touches_memory = input != MPI_IN_PLACE;
    sides->receive = own_block(&results, comm->rank);
    sides->receive.name = results.name;
    sides->receive.base = results.base;
    sides->receive.touches_memory = results.touches_memory;
    return true;
}

bool sides_read(struct sides *sides, const struct call *call, const struct collective_form *form)
{
    const struct comm *comm = call_comm(call);
    if (form->flow == FLOW_UNCHECKED || !comm)
        return false;
    if (form->splits_send && call_has(call, "op"))
        return read_reduce_scatter(sides, call, comm);

    int64_t root = call_number(call, "root");
    bool is_root = comm_is_inter(comm) ? root == MPI_ROOT : root == comm->rank;
    bool is_leaf = root >= 0;
    bool sends = form->flow == FLOW_FROM_ROOT ? is_root : is_leaf;
    bool receives = form->flow == FLOW_TO_ROOT ? is_root : is_leaf;
    sides->send = read_side(call, &send_names, sends * (form->splits_send ? comm->peer_count : 1));
    sides->receive =
        read_side(call, &receive_names, receives * (form->splits_receive ? comm->peer_count : 1));
    bool is_own_broadcast = is_root && call_has(call, "buffer");
    if (is_own_broadcast || (comm->rank == 0 && call_is(call, "Exscan* Iexscan")))
        sides->receive.touches_memory = false;
    return resolve_in_place(sides, form, comm->rank) && side_is_valid(&sides->send) &&
           side_is_valid(&sides->receive);
}

static struct side read_neighbours(const struct call *call, const struct side_names *names,
                                   struct neighbours neighbours)
{
    struct side side = read_side(call, names, neighbours.count);
    side.peers = neighbours.ranks;
    if (side.types)
        side.displacements.item_bytes = sizeof(MPI_Aint);
    return side;
}

bool sides_read_neighbours(struct sides *sides, const struct call *call)
{
    const struct comm *comm = call_is(call, "Neighbor_* Ineighbor_*") ? call_comm(call) : NULL;
    if (!comm || !comm->topology)
        return false;
    struct neighbours out = comm->topology->out;
    if (call_is(call, "Neighbor_allgather* Ineighbor_allgather*"))
        out = (struct neighbours){.count = out.count > 0};
    sides->send = read_neighbours(call, &send_names, out);
    sides->receive = read_neighbours(call, &receive_names, comm->topology->in);
    return side_is_valid(&sides->send) && side_is_valid(&sides->receive);
}
