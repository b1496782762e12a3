/* Random datatypes from every constructor, each beside its type map as the standard defines it. */
#pragma once

#include "test/jobs/job.h"

enum { MODEL_DIMENSIONS = 3, MODEL_BLOCKS = 4 };

enum entry_kind { ENTRY_DATA, ENTRY_LB, ENTRY_UB, ENTRY_PADDED_END };

struct entry {
    enum entry_kind kind;
    int bytes; /* also the alignment */
    MPI_Aint offset;
};

struct model {
    MPI_Datatype handle;
    bool is_derived;
    struct entry *entries;
    int entry_count;
    int size;
    MPI_Aint lb, extent, true_lb, true_extent;
};

static inline int random_between(uint64_t *state, int low, int high)
{
    return low + random_below(state, high - low + 1);
}

static inline void model_add(struct model *model, struct entry entry)
{
    int count = model->entry_count++;
    bool is_full = (count & (count - 1)) == 0;
    if (is_full) {
        struct entry *entries = realloc(model->entries, 2 * (size_t)(count + 1) * sizeof entry);
        if (!entries)
            abort();
        model->entries = entries;
    }
    model->entries[count] = entry;
}

static inline void model_place(struct model *model, const struct model *part, MPI_Aint offset,
                               int count, bool keeps_markers)
{
    for (int copy = 0; copy < count; copy++) {
        for (int i = 0; i < part->entry_count; i++) {
            struct entry entry = part->entries[i];
            entry.offset += offset + copy * part->extent;
            if (keeps_markers || entry.kind == ENTRY_DATA)
                model_add(model, entry);
        }
    }
}

static inline void model_mark(struct model *model, MPI_Aint lb, MPI_Aint extent)
{
    model_add(model, (struct entry){ENTRY_LB, 0, lb});
    model_add(model, (struct entry){ENTRY_UB, 0, lb + extent});
}

static inline void model_measure(struct model *model)
{
    MPI_Aint low[] = {INTPTR_MAX, INTPTR_MAX, INTPTR_MAX, INTPTR_MAX};
    MPI_Aint high[] = {INTPTR_MIN, INTPTR_MIN, INTPTR_MIN, INTPTR_MIN};
    int alignment = 1;
    for (int i = 0; i < model->entry_count; i++) {
        struct entry entry = model->entries[i];
        if (entry.offset < low[entry.kind])
            low[entry.kind] = entry.offset;
        if (entry.offset + entry.bytes > high[entry.kind])
            high[entry.kind] = entry.offset + entry.bytes;
        if (entry.bytes > alignment)
            alignment = entry.bytes;
        model->size += entry.bytes;
    }
    if (model->size > 0) {
        model->true_lb = low[ENTRY_DATA];
        model->true_extent = high[ENTRY_DATA] - low[ENTRY_DATA];
    }
    bool has_markers = low[ENTRY_LB] != INTPTR_MAX;
    model->lb = has_markers ? low[ENTRY_LB] : model->true_lb;
    model->extent = has_markers ? high[ENTRY_UB] - model->lb : 0;
    if (has_markers || model->size == 0)
        return;
    MPI_Aint end = high[high[ENTRY_DATA] > high[ENTRY_PADDED_END] ? ENTRY_DATA : ENTRY_PADDED_END];
    model->extent = (end - model->lb + alignment - 1) / alignment * alignment;
    model_add(model, (struct entry){ENTRY_PADDED_END, 0, model->lb + model->extent});
}

static inline void model_free(struct model *model)
{
    if (model->is_derived)
        MPI_Type_free(&model->handle);
    free(model->entries);
}

static inline void model_vector(struct model *model, const struct model *part, uint64_t *state)
{
    int count = random_below(state, 6);
    int length = random_below(state, 4);
    int stride = random_between(state, -5, 7);
    MPI_Aint step = stride * part->extent;
    int form = random_below(state, 4);
    if (form == 0) {
        MPI_Type_vector(count, length, stride, part->handle, &model->handle);
    } else if (form == 1) {
        step += random_below(state, 9);
        MPI_Type_create_hvector(count, length, step, part->handle, &model->handle);
    } else if (form == 2) {
        count = 1;
        MPI_Type_contiguous(length, part->handle, &model->handle);
    } else {
        count = length = 1;
        MPI_Type_dup(part->handle, &model->handle);
    }
    for (int i = 0; i < count; i++)
        model_place(model, part, i * step, length, true);
}

static inline void model_list(struct model *model, const struct model parts[2], uint64_t *state)
{
    enum { INDEXED, INDEXED_BLOCK, HINDEXED, HINDEXED_BLOCK, STRUCT };
    int form = random_between(state, INDEXED, STRUCT);
    int count = random_between(state, 0, MODEL_BLOCKS);
    int lengths[MODEL_BLOCKS] = {random_below(state, 4)};
    int places[MODEL_BLOCKS] = {0};
    MPI_Aint offsets[MODEL_BLOCKS] = {0};
    MPI_Datatype types[MODEL_BLOCKS] = {MPI_DATATYPE_NULL};
    for (int i = 0; i < count; i++) {
        const struct model *part = &parts[form == STRUCT ? random_below(state, 2) : 0];
        bool is_block = form == INDEXED_BLOCK || form == HINDEXED_BLOCK;
        lengths[i] = is_block ? lengths[0] : random_below(state, 4);
        places[i] = random_between(state, -8, 8);
        offsets[i] = places[i] * part->extent + (form < HINDEXED ? 0 : random_below(state, 9));
        types[i] = part->handle;
        model_place(model, part, offsets[i], lengths[i], true);
    }
    MPI_Datatype old = parts[0].handle;
    if (form == INDEXED)
        MPI_Type_indexed(count, lengths, places, old, &model->handle);
    else if (form == INDEXED_BLOCK)
        MPI_Type_create_indexed_block(count, lengths[0], places, old, &model->handle);
    else if (form == HINDEXED)
        MPI_Type_create_hindexed(count, lengths, offsets, old, &model->handle);
    else if (form == HINDEXED_BLOCK)
        MPI_Type_create_hindexed_block(count, lengths[0], offsets, old, &model->handle);
    else
        MPI_Type_create_struct(count, lengths, offsets, types, &model->handle);
}

static inline void model_resized(struct model *model, const struct model *part, uint64_t *state)
{
    MPI_Aint lb = random_between(state, -9, 9);
    MPI_Aint extent = random_between(state, -9, 9) + random_below(state, 2) * part->extent;
    MPI_Type_create_resized(part->handle, lb, extent, &model->handle);
    model_place(model, part, 0, 1, false);
    model_mark(model, lb, extent);
}

/* An array of which some indices of each dimension are taken. */
struct grid {
    int ndims, order;
    int sizes[MODEL_DIMENSIONS];
    unsigned taken[MODEL_DIMENSIONS]; /* a bit for each index */
};

static inline struct grid random_grid(uint64_t *state)
{
    struct grid grid = {.ndims = random_between(state, 1, MODEL_DIMENSIONS)};
    grid.order = random_below(state, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    for (int i = 0; i < MODEL_DIMENSIONS; i++)
        grid.sizes[i] = random_between(state, 1, 9 / grid.ndims);
    return grid;
}

static inline void model_place_grid(struct model *model, const struct model *part, struct grid grid)
{
    int cells = 1;
    for (int i = 0; i < grid.ndims; i++)
        cells *= grid.sizes[i];
    for (int cell = 0; cell < cells; cell++) {
        bool is_taken = true;
        for (int level = 0, rest = cell; level < grid.ndims; level++) {
            int i = grid.order == MPI_ORDER_FORTRAN ? level : grid.ndims - 1 - level;
            is_taken = is_taken && grid.taken[i] >> rest % grid.sizes[i] & 1;
            rest /= grid.sizes[i];
        }
        model_place(model, part, cell * part->extent, is_taken, false);
    }
    model_mark(model, 0, cells * part->extent);
}

static inline void model_subarray(struct model *model, const struct model *part, uint64_t *state)
{
    struct grid grid = random_grid(state);
    int subsizes[MODEL_DIMENSIONS];
    int starts[MODEL_DIMENSIONS];
    for (int i = 0; i < grid.ndims; i++) {
        subsizes[i] = random_between(state, 1, grid.sizes[i]);
        starts[i] = random_between(state, 0, grid.sizes[i] - subsizes[i]);
        grid.taken[i] = ((1U << subsizes[i]) - 1) << starts[i];
    }
    MPI_Type_create_subarray(grid.ndims, grid.sizes, subsizes, starts, grid.order, part->handle,
                             &model->handle);
    model_place_grid(model, part, grid);
}

static inline void model_darray(struct model *model, const struct model *part, uint64_t *state)
{
    const int kinds[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    struct grid grid = random_grid(state);
    int distribs[MODEL_DIMENSIONS];
    int dargs[MODEL_DIMENSIONS];
    int psizes[MODEL_DIMENSIONS];
    int size = 1;
    int rank = 0;
    for (int i = 0; i < grid.ndims; i++) {
        distribs[i] = kinds[random_below(state, LENGTH(kinds))];
        psizes[i] = distribs[i] == MPI_DISTRIBUTE_NONE ? 1 : random_between(state, 1, 3);
        int least = distribs[i] == MPI_DISTRIBUTE_CYCLIC ? 1 : (grid.sizes[i] - 1) / psizes[i] + 1;
        int block = least + random_below(state, 3);
        dargs[i] = block == least ? MPI_DISTRIBUTE_DFLT_DARG : block;
        int coordinate = random_below(state, psizes[i]);
        for (int index = 0; index < grid.sizes[i]; index++)
            grid.taken[i] |= (unsigned)(index / block % psizes[i] == coordinate) << index;
        size *= psizes[i];
        rank = rank * psizes[i] + coordinate;
    }
    MPI_Type_create_darray(size, rank, grid.ndims, grid.sizes, distribs, dargs, psizes, grid.order,
                           part->handle, &model->handle);
    model_place_grid(model, part, grid);
}

/* The result is not committed, and the handles of its parts are freed already. */
static inline struct model model_random(int depth, uint64_t *state)
{
    struct model model = {.is_derived = depth > 0};
    if (depth == 0) {
        const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
        int choice = random_below(state, LENGTH(basics));
        model.handle = basics[choice];
        model_add(&model, (struct entry){ENTRY_DATA, 1 << choice, 0});
    } else {
        void (*const constructors[])(struct model *, const struct model *, uint64_t *) = {
            model_vector, model_vector,  model_list,     model_list,
            model_list,   model_resized, model_subarray, model_darray};
        struct model parts[2];
        parts[0] = model_random(depth - 1, state);
        parts[1] = model_random(random_below(state, depth), state);
        constructors[random_below(state, LENGTH(constructors))](&model, parts, state);
        model_free(&parts[0]);
        model_free(&parts[1]);
    }
    model_measure(&model);
    return model;
}

/* Memory for `count` elements, with the index in it of each packed byte. */
struct image {
    unsigned char *memory;
    size_t memory_bytes;
    void *base;
    size_t *places;
    size_t bytes;
};

static inline struct image image_create(const struct model *model, int count)
{
    MPI_Aint reach = count > 0 ? (count - 1) * model->extent : 0;
    MPI_Aint lowest = model->true_lb + (reach < 0 ? reach : 0);
    struct image image = {.memory_bytes = (size_t)(model->true_extent + labs(reach))};
    image.memory = job_allocate(image.memory_bytes);
    image.base = (void *)((uintptr_t)image.memory - (uintptr_t)lowest);
    image.places = job_allocate((size_t)count * (size_t)model->size * sizeof *image.places);
    for (int copy = 0; copy < count; copy++)
        for (int i = 0; i < model->entry_count; i++)
            for (int byte = 0; byte < model->entries[i].bytes; byte++)
                image.places[image.bytes++] =
                    (size_t)(copy * model->extent + model->entries[i].offset + byte - lowest);
    return image;
}

/* Whether the first `bytes` packed bytes have the pattern of their places, and all others are 0. */
static inline bool image_received(const struct image *image, size_t bytes, int seed)
{
    unsigned char *wanted = job_allocate(image->memory_bytes);
    for (size_t i = 0; i < bytes; i++)
        wanted[image->places[i]] = pattern_byte(image->places[i], seed);
    bool is_equal = memcmp(wanted, image->memory, image->memory_bytes) == 0;
    free(wanted);
    return is_equal;
}

static inline void image_free(struct image *image)
{
    free(image->memory);
    free(image->places);
}
