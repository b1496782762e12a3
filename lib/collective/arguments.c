#include "lib/collective/arguments.h"

#include <inttypes.h>

const struct side_names send_names = {
    "sendbuf",  "sendcount", "sendtype", "sendcounts", "the array of send displacements",
    "sendtypes"};
const struct side_names receive_names = {
    "recvbuf",  "recvcount", "recvtype", "recvcounts", "the array of receive displacements",
    "recvtypes"};

int reject_elements(struct buffer *buffer, int64_t count, const struct datatype *datatype,
                    const struct side_names *names)
{
    *buffer = buffer_of_bytes(NULL, 0);
    if (count < 0)
        return reject_negative(MPI_ERR_COUNT, count, names->count);
    if (datatype)
        return reject_uncommitted(names->datatype);
    return fail(MPI_ERR_TYPE,
                "%s is not a valid datatype\n"
                "  It is MPI_DATATYPE_NULL, was freed, or was never set.",
                names->datatype);
}

int resolve_alias(struct collective *collective)
{
    enum coll_kind kind = collective->args.kind;
    collective->args.in_place = tolerates_openmpi_habits() && !collective->args.remote_size;
    if (collective->args.in_place)
        return MPI_SUCCESS;
    return fail(MPI_ERR_BUFFER,
                "sendbuf and recvbuf are the same memory\n"
                "  Use separate buffers, or pass MPI_IN_PLACE as %s.",
                kind == COLL_SCATTER || kind == COLL_SCATTERV ? "recvbuf" : "sendbuf");
}

int reject_count_at(const char *name, int index, int64_t count)
{
    return fail(MPI_ERR_COUNT, "%s[%d] is %" PRId64 ", which is negative", name, index, count);
}

struct buffer *block_list_reserve(struct block_list *list, int count)
{
    if (count <= (int)ARRAY_LENGTH(list->few))
        return list->few;
    list->allocated = allocate((size_t)count * sizeof *list->allocated);
    return list->allocated;
}

static int read_block(struct buffer *block, const struct side *side, int index,
                      const struct side_names *names)
{
    int64_t count = number_at(side->counts, index);
    if (count < 0)
        return reject_count_at(names->counts, index, count);
    const struct datatype *datatype = side->datatype;
    struct side_names block_names = *names;
    if (side->is_mixed) {
        /* Programs leave the datatype of an empty block unset, or null. */
        datatype = datatype_from_handle(count > 0 ? side->datatypes[index] : MPI_BYTE);
        block_names.datatype = names->datatypes;
    }
    int64_t displacement = number_at(side->displacements, index);
    int error = read_buffer(block, side->data, 0, datatype, &block_names);
    if (error)
        return error;
    /* A displacement from MPI_BOTTOM is an address, unless it is too small to be one. */
    int64_t offset = side->is_mixed ? displacement : displacement * block->type->extent;
    *block = buffer_shifted(buffer_of(side->data, count, datatype), offset);
    bool is_address = !side->data && (offset < 0 || offset >= 4 * KIB);
    return is_address ? MPI_SUCCESS : check_buffer(side->data, count, datatype, names->buffer);
}

int read_list(struct blocks *blocks, const struct side *side, int count,
              const struct side_names *names, struct block_list *list)
{
    int error = check_array(side->counts.items, count, names->counts);
    if (!error)
        error = check_array(side->displacements.items, count, names->displacements);
    if (!error && side->is_mixed)
        error = check_array(side->datatypes, count, names->datatypes);

    struct buffer *buffers = block_list_reserve(list, count);
    for (int i = 0; i < count && !error; i++)
        error = read_block(&buffers[i], side, i, names);
    blocks->first.base = (void *)side->data;
    blocks->list = buffers;
    return error;
}
