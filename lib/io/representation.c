#include "lib/io/representation.h"

#include "dtype/external32.h"
#include "dtype/parts.h"
#include "impl/io.h"
#include "shm/base/map.h"

#include <ctype.h>
#include <limits.h>

struct representation {
    char name[MPI_MAX_DATAREP_STRING];

    /* The rest is for the user's representations. The arrays are indexed by direction. */
    struct map_node node;
    char key[MPI_MAX_DATAREP_STRING];
    MPI_Datarep_extent_function *extent;
    MPI_Datarep_conversion_function *convert[2];
    MPI_Datarep_conversion_function_c *convert_large[2];
    void *state;
};

const struct representation representation_native = {.name = "native"};
static const struct representation internal = {.name = "internal"};
static const struct representation external32 = {.name = "external32"};
static struct map registered;

/* Letter case does not matter. The name must fit. */
static struct map_key key_for(const char *name, char text[MPI_MAX_DATAREP_STRING])
{
    for (size_t i = 0, length = strlen(name); i <= length; i++)
        text[i] = (char)tolower((unsigned char)name[i]);
    return text_key(text);
}

static const struct representation *look_up(const char *name)
{
    const struct representation *const standard[] = {&representation_native, &internal,
                                                     &external32};
    for (size_t i = 0; i < ARRAY_LENGTH(standard); i++)
        if (strcasecmp(standard[i]->name, name) == 0)
            return standard[i];
    char text[MPI_MAX_DATAREP_STRING];
    if (strlen(name) >= sizeof text)
        return NULL;
    return MAP_ITEM(map_find(&registered, key_for(name, text)), struct representation, node);
}

int representation_find(const char *name, const struct representation **representation)
{
    *representation = look_up(name);
    if (*representation)
        return MPI_SUCCESS;
    return fail(MPI_ERR_UNSUPPORTED_DATAREP,
                "there is no data representation '%s'\n"
                "  Use native, internal or external32, or call MPI_Register_datarep first.",
                name);
}

const char *representation_name(const struct representation *representation)
{
    return representation->name;
}

static int register_representation(const char *name, struct representation functions)
{
    if (strlen(name) >= MPI_MAX_DATAREP_STRING || name[0] == '\0')
        return fail(MPI_ERR_ARG, "datarep must have 1 to %d characters",
                    MPI_MAX_DATAREP_STRING - 1);
    if (look_up(name))
        return fail(MPI_ERR_DUP_DATAREP, "the data representation '%s' exists already", name);
    if (!functions.extent)
        return fail(MPI_ERR_ARG, "dtype_file_extent_fn is NULL");
    struct representation *representation = allocate(sizeof *representation);
    *representation = functions;
    memcpy(representation->name, name, strlen(name) + 1);
    map_insert(&registered, &representation->node, key_for(name, representation->key));
    return MPI_SUCCESS;
}

int impl_register_datarep(const char *datarep, MPI_Datarep_conversion_function *read_conversion_fn,
                          MPI_Datarep_conversion_function *write_conversion_fn,
                          MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    struct representation functions = {.extent = dtype_file_extent_fn, .state = extra_state};
    functions.convert[DIRECTION_READ] = read_conversion_fn;
    functions.convert[DIRECTION_WRITE] = write_conversion_fn;
    return register_representation(datarep, functions);
}

int impl_register_datarep_c(const char *datarep,
                            MPI_Datarep_conversion_function_c *read_conversion_fn,
                            MPI_Datarep_conversion_function_c *write_conversion_fn,
                            MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    struct representation functions = {.extent = dtype_file_extent_fn, .state = extra_state};
    functions.convert_large[DIRECTION_READ] = read_conversion_fn;
    functions.convert_large[DIRECTION_WRITE] = write_conversion_fn;
    return register_representation(datarep, functions);
}

struct sizing {
    const struct representation *representation;
    int error;
};

/* A failure is noted, and gives a size that lets the caller carry on. */
static int64_t stored_size(struct dtype *basic, void *context)
{
    struct sizing *sizing = context;
    const struct representation *representation = sizing->representation;
    if (representation == &external32)
        return external32_size(basic);

    MPI_Aint extent = 0;
    MPI_Datatype handle = datatype_to_handle(datatype_of_basic(basic));
    if (representation->extent(handle, &extent, representation->state) == MPI_SUCCESS && extent > 0)
        return extent;
    sizing->error = fail(extent == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE : MPI_ERR_CONVERSION,
                         "the data representation '%s' gave no extent for %s", representation->name,
                         basic->name);
    return basic->size;
}

int representation_layout(const struct representation *representation, struct dtype *type,
                          struct dtype **layout)
{
    if (representation != &external32 && !representation->extent) {
        *layout = dtype_retain(type);
        return MPI_SUCCESS;
    }
    struct sizing sizing = {representation, MPI_SUCCESS};
    struct dtype *rescaled;
    int error = datatype_report(dtype_rescale(type, stored_size, &sizing, &rescaled));
    if (error)
        return error;
    if (sizing.error)
        dtype_release(rescaled);
    else
        *layout = rescaled;
    return sizing.error;
}

bool representation_converts(const struct representation *representation,
                             enum io_direction direction)
{
    return representation == &external32 || representation->convert[direction] ||
           representation->convert_large[direction];
}

static int64_t convert_external32(const struct conversion *conversion, enum io_direction direction,
                                  int64_t stored_bytes)
{
    struct dtype *type = conversion->datatype->type;
    struct cursor cursor;
    cursor_open(&cursor, (struct buffer){conversion->base, 1, type});
    external32_convert(&cursor, type, direction == DIRECTION_WRITE ? PACKING : UNPACKING,
                       (unsigned char *)conversion->stored, stored_bytes);
    return cursor.position;
}

/* The bytes in memory of the items that `stored_bytes` hold. The last element may be cut short. */
static int64_t memory_bytes_within(const struct conversion *conversion, int64_t stored_bytes)
{
    const struct dtype *type = conversion->datatype->type;
    struct sizing sizing = {conversion->representation, MPI_SUCCESS};
    int64_t memory_bytes = stored_bytes / conversion->element_bytes * type->size;
    for (int64_t left = stored_bytes % conversion->element_bytes; left > 0;) {
        int64_t alike;
        struct dtype *basic = (struct dtype *)signature_basic_at(type, memory_bytes, &alike);
        int64_t item_bytes = stored_size(basic, &sizing);
        memory_bytes += min64(alike, left / item_bytes) * basic->size;
        left = alike <= left / item_bytes ? left - alike * item_bytes : 0;
    }
    return memory_bytes;
}

/* A function that takes an int gets as many whole elements at a time as that can count. */
static int convert_by_user(const struct conversion *conversion, enum io_direction direction,
                           int64_t items)
{
    const struct representation *representation = conversion->representation;
    MPI_Datatype handle = datatype_to_handle(conversion->datatype);
    if (representation->convert_large[direction])
        return representation->convert_large[direction](
            conversion->base, handle, items, conversion->stored, 0, representation->state);

    int64_t element_items = conversion->datatype->type->signature.length[IN_ELEMENTS];
    int64_t batch = INT_MAX - INT_MAX % element_items;
    int error = batch > 0 ? MPI_SUCCESS : MPI_ERR_VALUE_TOO_LARGE;
    for (int64_t done = 0; done < items && !error; done += batch)
        error = representation->convert[direction](
            conversion->base, handle, (int)min64(batch, items - done),
            conversion->stored + done / element_items * conversion->element_bytes, done,
            representation->state);
    return error;
}

int conversion_run(const struct conversion *conversion, enum io_direction direction,
                   int64_t stored_bytes, int64_t *memory_bytes)
{
    if (conversion->representation == &external32) {
        *memory_bytes = convert_external32(conversion, direction, stored_bytes);
        return MPI_SUCCESS;
    }
    *memory_bytes = memory_bytes_within(conversion, stored_bytes);
    struct signature items = signature_prefix(conversion->datatype->type, IN_BYTES, *memory_bytes);
    if (*memory_bytes > 0 && convert_by_user(conversion, direction, items.length[IN_ELEMENTS]))
        return MPI_ERR_CONVERSION;
    return MPI_SUCCESS;
}
