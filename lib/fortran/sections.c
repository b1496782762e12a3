#include "lib/fortran/sections.h"

#include "lib/fortran/arguments.h"

static bool has_gaps(const struct section *section)
{
    int64_t bytes = section->element_bytes;
    bool gaps = false;
    for (int i = 0; i < section->rank; i++) {
        /* An assumed-size array ends in an extent of -1, and is contiguous. */
        if (section->extents[i] <= 0)
            return false;
        gaps |= section->extents[i] > 1 && section->strides[i] != bytes;
        bytes *= section->extents[i];
    }
    return gaps && bytes > 0;
}

static void *open_section(struct staging *staging, const struct section *section,
                          enum section_use use, int64_t count, MPI_Datatype datatype)
{
    if (has_gaps(section))
        return ringmpi_stage(staging, section, use, count, (intptr_t)datatype);
    return buffer_from_fortran(section->base);
}

/* gfortran's copy of a component counts from 0, and nothing else tells it from a real array. */
static bool may_be_temporary(const struct gfortran_descriptor *array)
{
    for (int i = 0; i < array->rank; i++)
        if (array->dimensions[i].lower_bound != 0)
            return false;
    return array->rank > 0;
}

static void *open_gfortran_descriptor(struct staging *staging,
                                      const struct gfortran_descriptor *array, enum section_use use,
                                      int64_t count, MPI_Datatype datatype)
{
    struct section section;
    section.base = array->base;
    section.element_bytes = (int64_t)array->element_bytes;
    section.rank = array->rank;
    /* A pointer to a component steps by the size of the whole structure. */
    int64_t step = max64(array->span, section.element_bytes);
    for (int i = 0; i < section.rank; i++) {
        section.extents[i] =
            array->dimensions[i].upper_bound - array->dimensions[i].lower_bound + 1;
        section.strides[i] = array->dimensions[i].stride * step;
    }
    if (use == SECTION_READ_LATER && may_be_temporary(array) && !has_gaps(&section))
        return ringmpi_preserve(staging, &section, count, (intptr_t)datatype);
    return open_section(staging, &section, use, count, datatype);
}

static void *open_c_descriptor(struct staging *staging, const struct c_descriptor *array,
                               enum section_use use, int64_t count, MPI_Datatype datatype)
{
    struct section section;
    section.base = array->base;
    section.element_bytes = (int64_t)array->element_bytes;
    section.rank = array->rank;
    for (int i = 0; i < section.rank; i++) {
        section.extents[i] = array->dimensions[i].extent;
        section.strides[i] = array->dimensions[i].stride;
    }
    return open_section(staging, &section, use, count, datatype);
}

void *open_descriptor(struct staging *staging, const union descriptor *array, enum section_use use,
                      int64_t count, MPI_Datatype datatype)
{
    /* Ranks that have no use for a buffer often leave it unallocated, with no bounds. */
    if (!array->base)
        return NULL;
    if (descriptor_is_c(array))
        return open_c_descriptor(staging, &array->c, use, count, datatype);
    return open_gfortran_descriptor(staging, &array->gfortran, use, count, datatype);
}
