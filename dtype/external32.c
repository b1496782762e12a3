#include "dtype/external32.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the conversions reverse bytes");

/* One number: a basic type, or half of a complex one. */
struct number {
    enum format format;
    int64_t native_bytes, external_bytes;
};

static struct number number_of(const struct dtype *basic)
{
    int parts = basic->element.family == FAMILY_COMPLEX ? 2 : 1;
    return (struct number){basic->element.format, basic->size / parts,
                           external32_size(basic) / parts};
}

static void reverse(unsigned char *to, const unsigned char *from, int64_t bytes)
{
    for (int64_t i = 0; i < bytes; i++)
        to[i] = from[bytes - 1 - i];
}

static void encode(struct number number, unsigned char *external, const unsigned char *native)
{
    quad widened;
    if (number.format == FORMAT_LONG_DOUBLE) {
        long double value;
        memcpy(&value, native, sizeof value);
        widened = value;
        native = (const unsigned char *)&widened;
    }
    reverse(external, native, number.external_bytes);
}

static void decode(struct number number, unsigned char *native, const unsigned char *external)
{
    bool is_negative = number.format <= FORMAT_INT128 && external[0] > INT8_MAX;
    for (int64_t i = number.external_bytes; i < number.native_bytes; i++)
        native[i] = is_negative ? UINT8_MAX : 0;
    reverse(native, external, number.external_bytes);
    if (number.format == FORMAT_LONG_DOUBLE) {
        quad widened;
        memcpy(&widened, native, sizeof widened);
        long double value = (long double)widened;
        memset(native, 0, sizeof value);
        memcpy(native, &value, LONG_DOUBLE_VALUE_BYTES);
    }
}

int64_t external32_convert(struct cursor *cursor, const struct dtype *type,
                           enum direction direction, unsigned char *external, int64_t bytes)
{
    unsigned char staging[STAGING_BYTES];
    int64_t used = 0;
    while (used < bytes && type->size > 0) {
        int64_t count;
        const struct dtype *basic = signature_basic_at(type, cursor->position, &count);
        count = min64(count, (bytes - used) / external32_size(basic));
        int64_t staged = min64(count, STAGING_BYTES / basic->size) * basic->size;
        if (staged == 0)
            break;

        struct number number = number_of(basic);
        if (direction == PACKING)
            cursor_pack(cursor, staging, staged);
        for (int64_t at = 0; at < staged; at += number.native_bytes) {
            if (direction == PACKING)
                encode(number, external + used, staging + at);
            else
                decode(number, staging + at, external + used);
            used += number.external_bytes;
        }
        if (direction == UNPACKING)
            cursor_unpack(cursor, staging, staged);
    }
    return used;
}
