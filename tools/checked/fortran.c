/* gfortran hands each item of a READ, WRITE or PRINT statement to its library by address. */
#include "tools/checked/runtime.h"

/* An array descriptor, as of gfortran 8. Strides count elements. */
struct descriptor {
    char *base;
    size_t offset, element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
};

/* Touches the elements from `touch.address` on, along the first `rank` dimensions. */
static void touch_elements(const struct descriptor *array, int rank, struct touch touch)
{
    if (rank == 0) {
        touch_pass_on(&touch);
        return;
    }
    ptrdiff_t stride = array->dimensions[rank - 1].stride * (ptrdiff_t)array->element_bytes;
    ptrdiff_t count = array->dimensions[rank - 1].upper - array->dimensions[rank - 1].lower + 1;
    for (ptrdiff_t i = 0; i < count; i++, touch.address += (uintptr_t)stride)
        touch_elements(array, rank - 1, touch);
}

static void touch_array(enum touch_kind kind, const struct descriptor *array, const char *deed,
                        const void *code)
{
    struct touch first = {(uintptr_t)array->base, array->element_bytes, kind, false, deed, code};
    if (shared.touched && array->base)
        touch_elements(array, array->rank, first);
}

/* WRAP for the two functions that read and write one kind of item. Only a Fortran program has the
 * originals, and only it calls these. */
#define WRAP_TRANSFER(Size, name, bytes)                                                           \
    EXPORT __attribute__((weak)) void name(void *statement, void *item, Size size);                \
    EXPORT __attribute__((weak)) void name##_write(void *statement, void *item, Size size);        \
    WRAP(void, name, void *statement, void *item, Size size)                                       \
    {                                                                                              \
        STORES(READ, item, (size_t)(bytes));                                                       \
        name(statement, item, size);                                                               \
    }                                                                                              \
    WRAP(void, name##_write, void *statement, void *item, Size size)                               \
    {                                                                                              \
        LOADS(WRITE, item, (size_t)(bytes));                                                       \
        name##_write(statement, item, size);                                                       \
    }

WRAP_TRANSFER(int, _gfortran_transfer_integer, size)
WRAP_TRANSFER(int, _gfortran_transfer_logical, size)
WRAP_TRANSFER(int, _gfortran_transfer_real, size)
WRAP_TRANSFER(int, _gfortran_transfer_complex, 2 * size)
WRAP_TRANSFER(size_t, _gfortran_transfer_character, size)

typedef void array_transfer(void *statement, struct descriptor *array, int kind, size_t length);
EXPORT __attribute__((weak)) array_transfer _gfortran_transfer_array,
    _gfortran_transfer_array_write;

WRAP(void, _gfortran_transfer_array, void *statement, struct descriptor *array, int kind,
     size_t length)
{
    touch_array(TOUCH_STORE, array, "READ", CALLER);
    _gfortran_transfer_array(statement, array, kind, length);
}

WRAP(void, _gfortran_transfer_array_write, void *statement, struct descriptor *array, int kind,
     size_t length)
{
    touch_array(TOUCH_LOAD, array, "WRITE", CALLER);
    _gfortran_transfer_array_write(statement, array, kind, length);
}
