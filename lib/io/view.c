#include "lib/io/view.h"

#include <inttypes.h>

/* The runs of this cursor are file offsets. */
static struct cursor stream_at(const struct view *view, int64_t position)
{
    struct cursor cursor;
    cursor_open(&cursor, (struct buffer){(void *)(uintptr_t)view->displacement, 1, view->tile});
    cursor_seek(&cursor, position);
    return cursor;
}

static int64_t offset_of_byte(const struct view *view, int64_t position)
{
    struct cursor cursor = stream_at(view, position);
    return cursor_next_run(&cursor, 1).offset;
}

/* Whether every offset fits, up to the end of the tile that holds this byte of the stream. */
static bool is_in_reach(const struct view *view, int64_t position)
{
    const struct dtype *tile = view->tile;
    int64_t offset;
    return !__builtin_mul_overflow(position / tile->size, tile->extent, &offset) &&
           !__builtin_add_overflow(offset, tile->true_lb + tile->true_extent, &offset) &&
           !__builtin_add_overflow(offset, view->displacement, &offset);
}

static int survey_runs(struct view *view)
{
    struct view from_zero = {.tile = view->tile};
    struct cursor cursor = stream_at(&from_zero, 0);
    struct run previous = {0, 0};
    while (cursor.position < view->tile->size) {
        struct run run = cursor_next_run(&cursor, view->tile->size - cursor.position);
        if (run.offset < previous.offset)
            return fail(MPI_ERR_IO,
                        "the filetype's displacements go back from %" PRId64 " to %" PRId64 "\n"
                        "  Sort its blocks, and reorder the data with the datatype in memory.",
                        previous.offset, run.offset);
        view->repeats_bytes |= run.offset < previous.offset + previous.bytes;
        view->runs_per_tile++;
        previous = run;
    }
    return MPI_SUCCESS;
}

static int check_tile(struct view *view)
{
    struct dtype *tile = view->tile;
    if (view->etype_bytes == 0)
        return fail(MPI_ERR_TYPE, "the etype holds no data");
    if (tile->size % view->etype_bytes != 0)
        return fail(MPI_ERR_TYPE,
                    "the filetype's %" PRId64 " bytes are no multiple of the etype's %" PRId64,
                    tile->size, view->etype_bytes);
    if (tile->size > 0 && (tile->true_lb < 0 || tile->extent < 0))
        return fail(MPI_ERR_IO, "the filetype has a negative displacement or extent");
    if (!tile->dense && !dtype_compile(tile))
        return datatype_report(DTYPE_NO_MEMORY);
    return survey_runs(view);
}

int view_init(struct view *view, int64_t displacement, struct datatype *etype,
              struct datatype *filetype, const struct representation *representation)
{
    struct dtype *stored_etype;
    int error = representation_layout(representation, etype->type, &stored_etype);
    if (error)
        return error;
    *view = (struct view){displacement, etype, filetype, representation,
                          .etype_bytes = stored_etype->size};
    dtype_release(stored_etype);
    if ((error = representation_layout(representation, filetype->type, &view->tile)))
        return error;

    object_retain(&etype->object);
    object_retain(&filetype->object);
    if ((error = check_tile(view)))
        view_clear(view);
    return error;
}

/* Cannot fail, because a dense tile takes no memory. */
struct view view_of_bytes(void)
{
    struct view view;
    struct datatype *byte = datatype_from_handle(MPI_BYTE);
    view_init(&view, 0, byte, byte, &representation_native);
    return view;
}

void view_clear(struct view *view)
{
    object_release(&view->etype->object);
    object_release(&view->filetype->object);
    dtype_release(view->tile);
}

int64_t view_etypes_before(const struct view *view, int64_t end)
{
    const struct dtype *tile = view->tile;
    if (tile->size == 0)
        return 0;
    /* Tiles with no extent never get anywhere, so only the first counts. */
    int64_t low = 0;
    int64_t high = (tile->extent > 0 ? INT64_MAX : tile->size) / view->etype_bytes;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        int64_t position = middle * view->etype_bytes;
        if (is_in_reach(view, position) && offset_of_byte(view, position) < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `first` and `last` are bytes of the stream. */
static struct footprint footprint_of(const struct view *view, int64_t first, int64_t last)
{
    const struct dtype *tile = view->tile;
    if (tile->dense) {
        int64_t origin = view->displacement + tile->true_lb;
        return (struct footprint){origin + first, origin + last + 1, 1, true};
    }
    bool tiles_are_apart =
        tile->true_extent <= tile->extent || first / tile->size == last / tile->size;
    return (struct footprint){.start = offset_of_byte(view, first),
                              .end = offset_of_byte(view, last) + 1,
                              .runs = (last - first) / (tile->size / view->runs_per_tile) + 1,
                              .ascending = tiles_are_apart && !view->repeats_bytes};
}

int view_walk_open(struct view_walk *walk, const struct view *view, int64_t position, int64_t bytes)
{
    if (position < 0)
        return fail(MPI_ERR_ARG, "offset is %" PRId64 ", but must not be negative", position);
    if (bytes == 0) {
        *walk = (struct view_walk){.footprint.ascending = true};
        return MPI_SUCCESS;
    }
    if (view->tile->size == 0)
        return fail(MPI_ERR_TYPE, "the view's filetype is empty, so no data fits in it");

    int64_t first, end;
    if (__builtin_mul_overflow(position, view->etype_bytes, &first) ||
        __builtin_add_overflow(first, bytes, &end) || !is_in_reach(view, end - 1))
        return fail(MPI_ERR_ARG, "offset %" PRId64 " leads past the largest possible file",
                    position);
    *walk = (struct view_walk){.left = bytes,
                               .cursor = stream_at(view, first),
                               .footprint = footprint_of(view, first, end - 1)};
    view_walk_advance(walk, 0);
    return MPI_SUCCESS;
}
