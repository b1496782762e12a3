/* IEEE 754 binary16, which not every compiler has a type for. */
#pragma once

#include <stdint.h>
#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_DROPPED_BITS = 13 };

/* A half's bits, moved into a float's places, read as a number this many times too small. */
#define HALF_SCALE 0x1p112F

static inline float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float half_to_float(uint16_t half)
{
    uint32_t bits = (uint32_t)(half & HALF_SIGN) << 16 | (uint32_t)(half & ~HALF_SIGN)
                                                             << HALF_DROPPED_BITS;
    if ((half & HALF_INFINITY) == HALF_INFINITY)
        return float_from_bits(bits | float_bits(__builtin_inff()));
    return float_from_bits(bits) * HALF_SCALE;
}

/* Rounds to the nearest, and ties to even. */
static inline uint16_t half_from_float(float value)
{
    uint16_t sign = float_bits(value) >> 16 & HALF_SIGN;
    float size = __builtin_fabsf(value);
    if (__builtin_isnan(size))
        return sign | HALF_INFINITY | HALF_QUIET |
               (float_bits(size) >> HALF_DROPPED_BITS & (HALF_QUIET - 1));
    if (size >= 0x1p16F)
        return sign | HALF_INFINITY;
    /* Floats near 0.5 are spaced as subnormal halves are, so the sum does the rounding. */
    if (size < 0x1p-14F)
        return sign | (uint16_t)(float_bits(size + 0.5F) - float_bits(0.5F));
    uint32_t bits = float_bits(size) - (float_bits(HALF_SCALE) - float_bits(1));
    uint32_t is_odd = bits >> HALF_DROPPED_BITS & 1;
    return sign |
           (uint16_t)((bits + (1U << (HALF_DROPPED_BITS - 1)) - 1 + is_odd) >> HALF_DROPPED_BITS);
}
