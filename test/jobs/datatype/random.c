/* Random datatypes have the standard's bounds, decode to themselves, and move the right bytes.
 *
 * Ranks: 1 2
 */
#include "test/jobs/datatype/model.h"

enum { TREES = 1200, MOST_ARGUMENTS = 32, LONG_MESSAGE = 200000 };

static void check_bounds(const struct model *model, MPI_Datatype type)
{
    int size;
    MPI_Aint lb;
    MPI_Aint extent;
    MPI_Type_size(type, &size);
    EXPECT_EQUAL(size, model->size);
    MPI_Type_get_extent(type, &lb, &extent);
    EXPECT_EQUAL(lb, model->lb);
    EXPECT_EQUAL(extent, model->extent);
    MPI_Type_get_true_extent(type, &lb, &extent);
    EXPECT_EQUAL(lb, model->true_lb);
    EXPECT_EQUAL(extent, model->true_extent);
}

static void construct(int combiner, const int *ints, const MPI_Aint *addresses,
                      const MPI_Datatype *parts, MPI_Datatype *type)
{
    int n = ints[combiner == MPI_COMBINER_DARRAY ? 2 : 0];
    switch (combiner) {
    case MPI_COMBINER_DUP:
        MPI_Type_dup(parts[0], type);
        break;
    case MPI_COMBINER_CONTIGUOUS:
        MPI_Type_contiguous(n, parts[0], type);
        break;
    case MPI_COMBINER_VECTOR:
        MPI_Type_vector(n, ints[1], ints[2], parts[0], type);
        break;
    case MPI_COMBINER_HVECTOR:
        MPI_Type_create_hvector(n, ints[1], addresses[0], parts[0], type);
        break;
    case MPI_COMBINER_INDEXED:
        MPI_Type_indexed(n, ints + 1, ints + 1 + n, parts[0], type);
        break;
    case MPI_COMBINER_HINDEXED:
        MPI_Type_create_hindexed(n, ints + 1, addresses, parts[0], type);
        break;
    case MPI_COMBINER_INDEXED_BLOCK:
        MPI_Type_create_indexed_block(n, ints[1], ints + 2, parts[0], type);
        break;
    case MPI_COMBINER_HINDEXED_BLOCK:
        MPI_Type_create_hindexed_block(n, ints[1], addresses, parts[0], type);
        break;
    case MPI_COMBINER_STRUCT:
        MPI_Type_create_struct(n, ints + 1, addresses, parts, type);
        break;
    case MPI_COMBINER_SUBARRAY:
        MPI_Type_create_subarray(n, ints + 1, ints + 1 + n, ints + 1 + 2 * n, ints[1 + 3 * n],
                                 parts[0], type);
        break;
    case MPI_COMBINER_DARRAY:
        MPI_Type_create_darray(ints[0], ints[1], n, ints + 3, ints + 3 + n, ints + 3 + 2 * n,
                               ints + 3 + 3 * n, ints[3 + 4 * n], parts[0], type);
        break;
    default:
        EXPECT_EQUAL(combiner, MPI_COMBINER_RESIZED);
        MPI_Type_create_resized(parts[0], addresses[0], addresses[1], type);
    }
}

/* Replaces a type by one that is built anew from its contents. Returns whether it is derived. */
static bool rebuild(MPI_Datatype *type)
{
    int int_count;
    int address_count;
    int part_count;
    int combiner;
    MPI_Type_get_envelope(*type, &int_count, &address_count, &part_count, &combiner);
    if (combiner == MPI_COMBINER_NAMED)
        return false;
    int ints[MOST_ARGUMENTS] = {0};
    MPI_Aint addresses[MOST_ARGUMENTS];
    MPI_Datatype parts[MOST_ARGUMENTS];
    bool is_derived[MOST_ARGUMENTS];
    MPI_Type_get_contents(*type, int_count, address_count, part_count, ints, addresses, parts);
    MPI_Type_free(type);
    for (int i = 0; i < part_count; i++)
        is_derived[i] = rebuild(&parts[i]);
    construct(combiner, ints, addresses, parts, type);
    for (int i = 0; i < part_count; i++)
        if (is_derived[i])
            MPI_Type_free(&parts[i]);
    return true;
}

static unsigned char *pack_and_check(const struct model *model, struct image *image, int count)
{
    int bytes;
    int position = 0;
    MPI_Pack_size(count, model->handle, MPI_COMM_SELF, &bytes);
    unsigned char *packed = job_allocate((size_t)bytes);
    MPI_Pack(image->base, count, model->handle, packed, bytes, &position, MPI_COMM_SELF);
    EXPECT_EQUAL(position, image->bytes);
    for (size_t i = 0; i < image->bytes; i++)
        EXPECT_EQUAL(packed[i], image->memory[image->places[i]]);
    return packed;
}

static int elements_in(const struct model *model, int bytes)
{
    int elements = 0;
    for (int i = 0; bytes > 0; i = (i + 1) % model->entry_count) {
        bytes -= model->entries[i].bytes;
        elements += model->entries[i].bytes > 0;
    }
    return bytes == 0 ? elements : MPI_UNDEFINED;
}

static void check_partial_receive(const struct model *model, struct image *image, int count,
                                  const unsigned char *packed, int bytes, int seed)
{
    MPI_Status status;
    int elements;
    memset(image->memory, 0, image->memory_bytes);
    MPI_Sendrecv(packed, bytes, MPI_PACKED, 0, 0, image->base, count, model->handle, 0, 0,
                 MPI_COMM_SELF, &status);
    EXPECT(image_received(image, (size_t)bytes, seed));
    MPI_Get_elements(&status, model->handle, &elements);
    EXPECT_EQUAL(elements, elements_in(model, bytes));
    if (elements == MPI_UNDEFINED)
        return;
    int bytes_set;
    MPI_Status_set_elements(&status, MPI_BYTE, 0);
    MPI_Status_set_elements(&status, model->handle, elements);
    MPI_Get_count(&status, MPI_BYTE, &bytes_set);
    EXPECT_EQUAL(bytes_set, bytes);
}

static void check_tree(int seed)
{
    uint64_t state = (uint64_t)seed;
    struct model model = model_random(1 + seed % 4, &state);
    check_bounds(&model, model.handle);
    rebuild(&model.handle);
    check_bounds(&model, model.handle);
    MPI_Type_commit(&model.handle);

    int count =
        seed % 37 == 0 ? LONG_MESSAGE / (model.size + 50) + 1 : random_between(&state, 1, 5);
    struct image sent = image_create(&model, count);
    struct image received = image_create(&model, count);
    fill_pattern(sent.memory, sent.memory_bytes, seed);
    unsigned char *packed = pack_and_check(&model, &sent, count);
    int position = 0;
    MPI_Unpack(packed, (int)sent.bytes, &position, received.base, count, model.handle,
               MPI_COMM_SELF);
    EXPECT(position == (int)sent.bytes && image_received(&received, sent.bytes, seed));
    check_partial_receive(&model, &received, count, packed, random_between(&state, 0, position),
                          seed);

    /* The type is freed while both operations still need it. */
    MPI_Request requests[2];
    int other = (world_rank + 1) % world_size;
    memset(received.memory, 0, received.memory_bytes);
    MPI_Irecv(received.base, count, model.handle, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(sent.base, count, model.handle, other, 0, MPI_COMM_WORLD, &requests[1]);
    model_free(&model);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT(image_received(&received, sent.bytes, seed));
    free(packed);
    image_free(&sent);
    image_free(&received);
}

int main(void)
{
    job_start();
    for (int seed = 0; seed < TREES / world_size; seed++)
        check_tree(seed);
    return job_finish();
}
