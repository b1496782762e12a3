/* What the phases of the random program share. */
#pragma once

#include "test/jobs/datatype/model.h"

/* Every rank of `comm` draws the same numbers from `plan`, and its own from `whim`. */
struct stage {
    MPI_Comm comm;
    int rank, size;
    uint64_t plan, whim;
};

static inline int random_seed(uint64_t *state)
{
    return random_below(state, 1 << 30);
}

/* Each power of two is as likely as the next, and so are its close neighbours. */
static inline int random_size(uint64_t *state, int limit)
{
    int power = 1 << random_below(state, 31 - __builtin_clz((unsigned)limit));
    return power + (random_below(state, 2) ? random_below(state, power) : -random_below(state, 2));
}

/* Typed data whose shape and bytes follow from a seed. */
struct payload {
    int seed;
    struct model model;
    int count;
    struct image image;
    bool is_shared; /* in memory from MPI_Alloc_mem */
};

static inline bool image_overlaps(const struct image *image)
{
    bool overlaps = false;
    for (size_t i = 0; i < image->bytes; i++)
        overlaps |= image->memory[image->places[i]]++ > 0;
    memset(image->memory, 0, image->memory_bytes);
    return overlaps;
}

/* The memory starts as zeros. */
static inline struct payload payload_create(int seed, int most_bytes, uint64_t *whim)
{
    uint64_t state = (uint64_t)seed;
    struct payload payload = {.seed = seed, .is_shared = random_below(whim, 4) == 0};
    int bytes = random_size(&state, most_bytes);
    for (int depth = random_below(&state, 2) * random_between(&state, 1, 3);; depth--) {
        payload.model = model_random(depth, &state);
        payload.count = bytes / (payload.model.size + (int)labs(payload.model.extent) / 8 +
                                 !payload.model.size);
        payload.image = image_create(&payload.model, payload.count);
        if (depth == 0 || !image_overlaps(&payload.image))
            break;
        image_free(&payload.image);
        model_free(&payload.model);
    }
    MPI_Type_commit(&payload.model.handle);

    struct image *image = &payload.image;
    if (payload.is_shared) {
        uintptr_t distance = (uintptr_t)image->base - (uintptr_t)image->memory;
        free(image->memory);
        MPI_Alloc_mem((MPI_Aint)image->memory_bytes + 1, MPI_INFO_NULL, &image->memory);
        memset(image->memory, 0, image->memory_bytes);
        image->base = (void *)((uintptr_t)image->memory + distance);
    }
    return payload;
}

#define TYPED(payload) (payload)->image.base, (payload)->count, (payload)->model.handle

static inline void payload_fill(struct payload *payload)
{
    fill_pattern(payload->image.memory, payload->image.memory_bytes, payload->seed);
}

static inline bool payload_arrived(const struct payload *payload)
{
    return image_received(&payload->image, payload->image.bytes, payload->seed);
}

static inline void payload_free(struct payload *payload)
{
    if (payload->is_shared) {
        MPI_Free_mem(payload->image.memory);
        payload->image.memory = NULL;
    }
    image_free(&payload->image);
    model_free(&payload->model);
}

/* Completes the requests by one of the calls that can. */
static inline void complete_somehow(int count, MPI_Request *requests, uint64_t *whim)
{
    int *indices = job_allocate((size_t)count * sizeof *indices);
    int way = random_below(whim, 4);
    for (int done = 0; done != MPI_UNDEFINED && way > 0;) {
        if (way == 1)
            MPI_Waitany(count, requests, &done, MPI_STATUS_IGNORE);
        else if (way == 2)
            MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
        else
            MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    free(indices);
}
