#include "lib/datatype/recipe.h"

#include "impl/datatype.h"
#include "lib/object/call.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum section unless_large(enum section section)
{
    return call_is_large() ? LARGE_COUNTS : section;
}

static void record_arguments(struct recipe *recipe, const struct construction *construction)
{
    int64_t *next = recipe->numbers;
    for (enum section section = INTEGERS; section < SECTION_COUNT; section++) {
        for (size_t i = 0; i < construction->argument_count; i++) {
            const struct argument *argument = &construction->arguments[i];
            if (argument->section != section)
                continue;
            for (int64_t j = 0; j < argument->count; j++)
                *next++ = number_at(argument->values, j);
            recipe->lengths[section] += argument->count;
        }
    }
}

int datatype_construct(struct construction construction, struct dtype *type,
                       struct datatype **datatype)
{
    size_t number_count = 0;
    for (size_t i = 0; i < construction.argument_count; i++)
        number_count += (size_t)construction.arguments[i].count;
    struct recipe *recipe = malloc(sizeof *recipe + number_count * sizeof *recipe->numbers +
                                   (size_t)construction.part_count * sizeof *recipe->parts);
    if (!recipe) {
        dtype_release(type);
        return datatype_report(DTYPE_NO_MEMORY);
    }
    *recipe = (struct recipe){.references = 1,
                              .combiner = construction.combiner,
                              .parts = (struct datatype **)(recipe->numbers + number_count),
                              .part_count = construction.part_count};
    for (int64_t i = 0; i < recipe->part_count; i++) {
        recipe->parts[i] = construction.parts[i];
        object_retain(&recipe->parts[i]->object);
    }
    record_arguments(recipe, &construction);
    *datatype = datatype_create(type, recipe);
    return MPI_SUCCESS;
}

void recipe_release(struct recipe *recipe)
{
    if (--recipe->references > 0)
        return;
    for (int64_t i = 0; i < recipe->part_count; i++)
        object_release(&recipe->parts[i]->object);
    free(recipe);
}

static const struct recipe *recipe_of(const struct datatype *datatype)
{
    static const struct recipe named = {.combiner = MPI_COMBINER_NAMED};
    return datatype->recipe ? datatype->recipe : &named;
}

static int check_decodable_in_ints(const struct recipe *recipe)
{
    if (recipe->lengths[LARGE_COUNTS] == 0 && recipe->lengths[INTEGERS] <= INT_MAX)
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE, "datatype was made with large counts\n"
                              "  Decode it with the function's _c form.");
}

int impl_type_get_envelope_c(struct datatype *datatype, MPI_Count *num_integers,
                             MPI_Count *num_addresses, MPI_Count *num_large_counts,
                             MPI_Count *num_datatypes, int *combiner)
{
    const struct recipe *recipe = recipe_of(datatype);
    *num_integers = recipe->lengths[INTEGERS];
    *num_addresses = recipe->lengths[ADDRESSES];
    *num_large_counts = recipe->lengths[LARGE_COUNTS];
    *num_datatypes = recipe->part_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

int impl_type_get_envelope(struct datatype *datatype, int *num_integers, int *num_addresses,
                           int *num_datatypes, int *combiner)
{
    const struct recipe *recipe = recipe_of(datatype);
    *num_integers = (int)recipe->lengths[INTEGERS];
    *num_addresses = (int)recipe->lengths[ADDRESSES];
    *num_datatypes = (int)recipe->part_count;
    *combiner = recipe->combiner;
    return check_decodable_in_ints(recipe);
}

static int check_room(int64_t room, int64_t needed, const char *name)
{
    if (room >= needed)
        return MPI_SUCCESS;
    return fail(MPI_ERR_ARG,
                "%s is %" PRId64 ", but the datatype has %" PRId64 "\n"
                "  MPI_Type_get_envelope gives the numbers.",
                name, room, needed);
}

int impl_type_get_contents_c(struct datatype *datatype, MPI_Count max_integers,
                             MPI_Count max_addresses, MPI_Count max_large_counts,
                             MPI_Count max_datatypes, int array_of_integers[],
                             MPI_Aint array_of_addresses[], MPI_Count array_of_large_counts[],
                             MPI_Datatype array_of_datatypes[])
{
    const struct recipe *recipe = datatype->recipe;
    if (!recipe)
        return fail(MPI_ERR_TYPE, "%s is a named datatype, which has no contents",
                    datatype->type->name);
    int error = check_room(max_integers, recipe->lengths[INTEGERS], "max_integers");
    if (!error)
        error = check_room(max_addresses, recipe->lengths[ADDRESSES], "max_addresses");
    if (!error)
        error = check_room(max_large_counts, recipe->lengths[LARGE_COUNTS], "max_large_counts");
    if (!error)
        error = check_room(max_datatypes, recipe->part_count, "max_datatypes");
    if (error)
        return error;

    const int64_t *next = recipe->numbers;
    for (int64_t i = 0; i < recipe->lengths[INTEGERS]; i++)
        array_of_integers[i] = (int)*next++;
    for (int64_t i = 0; i < recipe->lengths[ADDRESSES]; i++)
        array_of_addresses[i] = *next++;
    for (int64_t i = 0; i < recipe->lengths[LARGE_COUNTS]; i++)
        array_of_large_counts[i] = *next++;
    for (int64_t i = 0; i < recipe->part_count; i++)
        array_of_datatypes[i] = datatype_to_handle(datatype_clone(recipe->parts[i]));
    return MPI_SUCCESS;
}

int impl_type_get_contents(struct datatype *datatype, int max_integers, int max_addresses,
                           int max_datatypes, int array_of_integers[],
                           MPI_Aint array_of_addresses[], MPI_Datatype array_of_datatypes[])
{
    int error = check_decodable_in_ints(recipe_of(datatype));
    if (error)
        return error;
    MPI_Count no_large_counts[1];
    return impl_type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes,
                                    array_of_integers, array_of_addresses, no_large_counts,
                                    array_of_datatypes);
}
