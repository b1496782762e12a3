#include "lib/collective/arguments.h"

#include <inttypes.h>

const struct side_names send_names = {
    "sendbuf",  "sendcount", "sendtype", "sendcounts", "the array of send displacements",
    "sendtypes"};
const struct side_names receive_names = {
    "recvbuf",  "recvcount", "recvtype", "recvcounts", "the array of receive displacements",
    "recvtypes"};

int reject_datatype(const struct datatype *datatype, const char *name)
{
    if (datatype)
        return reject_uncommitted(name);
    return fail(MPI_ERR_TYPE,
                "%s is not a valid datatype\n"
                "  It is MPI_DATATYPE_NULL, was freed, or was never set.",
                name);
}

int reject_alias(enum coll_kind kind)
{
    return fail(MPI_ERR_BUFFER,
                "sendbuf and recvbuf are the same memory\n"
                "  Use separate buffers, or pass MPI_IN_PLACE as %s.",
                kind == COLL_SCATTER || kind == COLL_SCATTERV ? "recvbuf" : "sendbuf");
}

int reject_count_at(const char *name, int index, int64_t count)
{
    return fail(MPI_ERR_COUNT, "%s[%d] is %" PRId64 ", which is negative", name, index, count);
}

static int read_block(struct buffer *block, const struct side *side, int index)
{
    const struct side_names *names = side->names;
    int64_t count = number_at(side->counts, index);
    if (count < 0)
        return reject_count_at(names->counts, index, count);
    /* Programs leave the datatype of an empty block unset, or null. */
    const struct datatype *datatype =
        side->is_mixed ? datatype_from_handle(count > 0 ? side->datatypes[index] : MPI_BYTE)
                       : side->datatype;
    if (!datatype || !datatype->committed)
        return reject_datatype(datatype, side->is_mixed ? names->datatypes : names->datatype);
    int64_t unit = side->is_mixed ? 1 : datatype->type->extent;
    int64_t offset = number_at(side->displacements, index) * unit;
    *block = buffer_shifted(buffer_of(side->data, count, datatype), offset);
    /* A displacement from MPI_BOTTOM is an address, unless it is too small to be one. */
    bool is_address = !side->data && (offset < 0 || offset >= 4 * KIB);
    return is_address ? MPI_SUCCESS : check_buffer(side->data, count, datatype, names->buffer);
}

int read_list(struct blocks *blocks, const struct side *side, int count)
{
    int error = check_array(side->counts.items, count, side->names->counts);
    if (!error)
        error = check_array(side->displacements.items, count, side->names->displacements);
    if (!error && side->is_mixed)
        error = check_array(side->datatypes, count, side->names->datatypes);

    struct buffer *buffers =
        block_list(side->names == &send_names ? ORIGIN_SEND : ORIGIN_RECEIVE, count);
    for (int i = 0; i < count && !error; i++)
        error = read_block(&buffers[i], side, i);
    blocks->first.base = (void *)side->data;
    blocks->list = buffers;
    return error;
}
