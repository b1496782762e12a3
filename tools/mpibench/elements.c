#include "elements.h"

#include "pattern.h"

#include <strings.h>

/* Vectors repeat, so that a check need not combine every element of every rank. No block whose
 * length is a power of two can take another's place unseen. */
enum { PERIOD = 251 };

typedef double _Complex complex_double;

#define DEFINE_ELEMENT(name, Type)                                                                 \
    static void store_##name(void *place, int value)                                               \
    {                                                                                              \
        *(Type *)place = (Type)value;                                                              \
    }                                                                                              \
    static bool holds_##name(const void *place, int value)                                         \
    {                                                                                              \
        return *(const Type *)place == (Type)value;                                                \
    }                                                                                              \
    static void add_##name(void *in, void *in_out, int *count, MPI_Datatype *type)                 \
    {                                                                                              \
        (void)type;                                                                                \
        for (int i = 0, end = *count; i < end; i++)                                                \
            ((Type *)in_out)[i] += ((const Type *)in)[i];                                          \
    }

DEFINE_ELEMENT(char, signed char)
DEFINE_ELEMENT(short, short)
DEFINE_ELEMENT(int, int)
DEFINE_ELEMENT(long, long)
DEFINE_ELEMENT(float, float)
DEFINE_ELEMENT(double, double)
DEFINE_ELEMENT(complex, complex_double)

#define FUNCTIONS(name) store_##name, holds_##name, add_##name

static const struct element elements[] = {
    {"char", sizeof(char), INTEGER, MPI_SIGNED_CHAR, MPI_DATATYPE_NULL, FUNCTIONS(char)},
    {"short", sizeof(short), INTEGER, MPI_SHORT, MPI_SHORT_INT, FUNCTIONS(short)},
    {"int", sizeof(int), INTEGER, MPI_INT, MPI_2INT, FUNCTIONS(int)},
    {"long", sizeof(long), INTEGER, MPI_LONG, MPI_LONG_INT, FUNCTIONS(long)},
    {"float", sizeof(float), REAL, MPI_FLOAT, MPI_FLOAT_INT, FUNCTIONS(float)},
    {"double", sizeof(double), REAL, MPI_DOUBLE, MPI_DOUBLE_INT, FUNCTIONS(double)},
    {"complex", sizeof(complex_double), COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_DATATYPE_NULL,
     FUNCTIONS(complex)},
};

#define DEFINE_OPERATION(name, result)                                                             \
    static int name(int a, int b)                                                                  \
    {                                                                                              \
        return result;                                                                             \
    }

DEFINE_OPERATION(sum, a + b)
DEFINE_OPERATION(product, (a * b))
DEFINE_OPERATION(least, a < b ? a : b)
DEFINE_OPERATION(greatest, a > b ? a : b)
DEFINE_OPERATION(bits_in_both, (a & b))
DEFINE_OPERATION(bits_in_either, a | b)
DEFINE_OPERATION(bits_in_one, a ^ b)

/* The logical operations get only 0 and 1, on which they agree with the bitwise ones. */
static const struct operation operations[] = {
    {"sum", INTEGER | REAL | COMPLEX, MPI_SUM, sum},
    {"prod", INTEGER | REAL | COMPLEX, MPI_PROD, product},
    {"min", INTEGER | REAL, MPI_MIN, least},
    {"max", INTEGER | REAL, MPI_MAX, greatest},
    {"minloc", INTEGER | REAL, MPI_MINLOC, least},
    {"maxloc", INTEGER | REAL, MPI_MAXLOC, greatest},
    {"band", INTEGER, MPI_BAND, bits_in_both},
    {"bor", INTEGER, MPI_BOR, bits_in_either},
    {"bxor", INTEGER, MPI_BXOR, bits_in_one},
    {"land", INTEGER, MPI_LAND, bits_in_both},
    {"lor", INTEGER, MPI_LOR, bits_in_either},
    {"lxor", INTEGER, MPI_LXOR, bits_in_one},
    {"user", INTEGER | REAL | COMPLEX, MPI_OP_NULL, sum},
};

/* People also write MPI_SUM for sum. */
static bool is_name_of(const char *word, const char *name)
{
    return strcasecmp(strncasecmp(word, "MPI_", 4) == 0 ? word + 4 : word, name) == 0;
}

const struct element *find_element(const char *name)
{
    const char *choices = "";
    for (int i = 0; i < LENGTH(elements); i++) {
        if (is_name_of(name, elements[i].name))
            return &elements[i];
        choices = join_texts(choices, ", ", elements[i].name);
    }
    refuse("--type: there is no datatype '%s'\n  Choose from %s.", name, choices);
}

const struct operation *find_operation(const char *name)
{
    const char *choices = "";
    for (int i = 0; i < LENGTH(operations); i++) {
        if (is_name_of(name, operations[i].name))
            return &operations[i];
        choices = join_texts(choices, ", ", operations[i].name);
    }
    refuse("--op: there is no operation '%s'\n  Choose from %s.", name, choices);
}

static bool takes_pairs(struct reduction reduction)
{
    return reduction.operation->op == MPI_MINLOC || reduction.operation->op == MPI_MAXLOC;
}

static int location_offset(struct reduction reduction)
{
    int bytes = reduction.element->bytes;
    return bytes > (int)sizeof(int) ? bytes : (int)sizeof(int);
}

bool reduction_is_allowed(struct reduction reduction)
{
    return (reduction.operation->kinds & reduction.element->kind) &&
           reduction_type(reduction) != MPI_DATATYPE_NULL;
}

MPI_Datatype reduction_type(struct reduction reduction)
{
    return takes_pairs(reduction) ? reduction.element->pair_type : reduction.element->type;
}

int reduction_extent(struct reduction reduction)
{
    return takes_pairs(reduction) ? 2 * location_offset(reduction) : reduction.element->bytes;
}

/* An element, and for MPI_MINLOC and MPI_MAXLOC the rank that it came from. */
struct value {
    int number, location;
};

static int number_of(struct reduction reduction, const struct bench *bench, int rank, int index)
{
    int random = (int)(pattern_of(bench, rank, index).key >> 40);
    MPI_Op op = reduction.operation->op;
    if (op == MPI_LAND || op == MPI_LOR || op == MPI_LXOR)
        return random % 2;
    if (op == MPI_PROD)
        return random % 2 ? 1 : -1;
    /* Sums of narrow integers must not overflow. */
    bool is_narrow_sum = reduction.operation->apply == sum && reduction.element->bytes < 4;
    int largest = is_narrow_sum ? 1 : 100;
    return random % (2 * largest + 1) - largest;
}

static struct value combine(struct reduction reduction, const struct bench *bench, int ranks,
                            int index)
{
    struct value result = {number_of(reduction, bench, 0, index), 0};
    for (int rank = 1; rank < ranks; rank++) {
        int number =
            reduction.operation->apply(result.number, number_of(reduction, bench, rank, index));
        if (number != result.number)
            result = (struct value){number, rank};
    }
    return result;
}

void reduction_fill(struct reduction reduction, const struct bench *bench, char *data, int count)
{
    size_t extent = (size_t)reduction_extent(reduction);
    for (int i = 0; i < count; i++, data += extent) {
        reduction.element->store(data, number_of(reduction, bench, bench->rank, i % PERIOD));
        if (takes_pairs(reduction))
            store_int(data + location_offset(reduction), bench->rank);
    }
}

bool reduction_is_in(struct reduction reduction, const struct bench *bench, int ranks, int first,
                     const char *data, int count)
{
    struct value expected[PERIOD];
    size_t extent = (size_t)reduction_extent(reduction);
    for (int i = 0; i < count; i++, data += extent) {
        if (i < PERIOD)
            expected[i] = combine(reduction, bench, ranks, (first + i) % PERIOD);
        struct value value = expected[i % PERIOD];
        if (!reduction.element->holds(data, value.number) ||
            (takes_pairs(reduction) &&
             !holds_int(data + location_offset(reduction), value.location)))
            return false;
    }
    return true;
}
