#include "linalg/matrix.h"

#include <float.h>

/* A caller's entries need not be aligned. */
#define LOAD(number, from)                                                                         \
    (((const struct __attribute__((packed, may_alias)) { number n; } *)(const void *)(from))->n)

SIMD_INLINE double entry_at(const char *from, svdimg_entry_type type)
{
    return type == SVDIMG_ENTRIES_UINT8    ? LOAD(uint8_t, from)
           : type == SVDIMG_ENTRIES_INT8   ? LOAD(int8_t, from)
           : type == SVDIMG_ENTRIES_UINT16 ? LOAD(uint16_t, from)
           : type == SVDIMG_ENTRIES_INT16  ? LOAD(int16_t, from)
           : type == SVDIMG_ENTRIES_FLOAT  ? (double)LOAD(float, from)
                                           : LOAD(double, from);
}

SIMD_INLINE void read_run(const char *restrict from, svdimg_entry_type type, ptrdiff_t step,
                          size_t count, const double *means, const double *divisors, double scale,
                          void *restrict to, bool as_doubles)
{
    for (size_t i = 0; i < count; i++) {
        double value = entry_at(from + (ptrdiff_t)i * step, type);
        value = means ? value - means[i] : value;
        value = divisors ? value / divisors[i] : value;
        value = type >= SVDIMG_ENTRIES_FLOAT ? value * scale : value;
        if (as_doubles)
            ((double *)to)[i] = value;
        else
            ((float *)to)[i] = (float)value;
    }
}

SIMD_INLINE void scale_run(const char *restrict from, size_t count, float scale, float *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = LOAD(float, from + i * sizeof(float)) * scale;
}

/* The common cases get loops of their own, which the compiler turns into vector code. */
SIMD_INLINE void read_rows(const matrix_view *matrix, svdimg_entry_type type, matrix_block block,
                           double scale, char *to, size_t stride, bool as_doubles)
{
    ptrdiff_t step = matrix->column_stride, size = (ptrdiff_t)entry_bytes(type);
    const double *means = matrix->means ? matrix->means + block.column : NULL;
    const double *divisors = matrix->divisors ? matrix->divisors + block.column : NULL;
    for (size_t i = 0; i < block.rows; i++, to += stride * (as_doubles ? 8 : 4)) {
        const char *from = entry_address(matrix, block.row + i, block.column);
        if (step != size || divisors)
            read_run(from, type, step, block.columns, means, divisors, scale, to, as_doubles);
        else if (means)
            read_run(from, type, size, block.columns, means, NULL, scale, to, as_doubles);
        else if (type == SVDIMG_ENTRIES_FLOAT && !as_doubles && scale < FLT_MAX)
            scale_run(from, block.columns, (float)scale, (float *)to);
        else
            read_run(from, type, size, block.columns, NULL, NULL, scale, to, as_doubles);
    }
}

SIMD_INLINE void read_block(const matrix_view *matrix, matrix_block block, double scale, void *to,
                            size_t stride, bool as_doubles)
{
#define READ_AS(type)                                                                              \
    case type:                                                                                     \
        read_rows(matrix, type, block, scale, to, stride, as_doubles);                             \
        break
    switch (matrix->type) {
        READ_AS(SVDIMG_ENTRIES_UINT8);
        READ_AS(SVDIMG_ENTRIES_INT8);
        READ_AS(SVDIMG_ENTRIES_UINT16);
        READ_AS(SVDIMG_ENTRIES_INT16);
        READ_AS(SVDIMG_ENTRIES_FLOAT);
        READ_AS(SVDIMG_ENTRIES_DOUBLE);
    }
}

void SIMD_NAME(read_floats)(const matrix_view *matrix, matrix_block block, double scale,
                            float *values, size_t stride)
{
    read_block(matrix, block, scale, values, stride, false);
}

void SIMD_NAME(read_doubles)(const matrix_view *matrix, matrix_block block, double scale,
                             double *values, size_t stride)
{
    read_block(matrix, block, scale, values, stride, true);
}

void SIMD_NAME(add_to_doubles)(const float *values, size_t count, double *sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += values[i];
}

bool SIMD_NAME(widen_range)(const double *values, size_t count, entry_range *range)
{
    double low = range->low, high = range->high, zero = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : zero)
    for (size_t i = 0; i < count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
        zero += values[i] * 0;
    }
    *range = (entry_range){low, high};
    return zero == 0;
}

float SIMD_NAME(largest_float)(const void *floats, size_t count)
{
    /* Without their signs, floats sort as their bits do, and NaN comes last. */
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = LOAD(int32_t, (const char *)floats + i * sizeof bits) & INT32_MAX;
        largest = bits > largest ? bits : largest;
    }
    return LOAD(float, &largest);
}
