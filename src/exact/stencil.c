#include "exact/stencil.h"

typedef struct {
    int8_t planes_back, right, down;
} tap_place;

/* In order of plane. Bands of one scene are alike far along the spectrum, or from date to date. */
static const tap_place SAMPLE_TAPS[] = {
    {0, -1, 0},  {0, 0, -1},  {0, -1, -1}, {0, 1, -1},  {0, -2, 0}, {0, 0, -2}, {0, 1, -2},
    {0, -2, -1}, {0, -1, -2}, {0, 2, -2},  {0, -3, 0},  {0, 0, -3}, {1, 0, 0},  {1, -1, 0},
    {1, 0, -1},  {1, -1, -1}, {1, 1, -1},  {1, 1, 0},   {1, 0, 1},  {1, -2, 0}, {1, 0, -2},
    {2, 0, 0},   {2, -1, 0},  {2, 0, -1},  {2, -1, -1}, {2, 1, -1}, {3, 0, 0},  {3, -1, 0},
    {3, 0, -1},  {3, -1, -1}, {4, 0, 0},   {5, 0, 0},   {6, 0, 0},  {7, 0, 0},  {8, 0, 0},
    {9, 0, 0},   {10, 0, 0},  {11, 0, 0},  {12, 0, 0},  {13, 0, 0}, {14, 0, 0}};

static const tap_place MISS_TAPS[] = {{0, -1, 0}, {0, 0, -1}, {0, -1, -1}, {0, 1, -1},  {0, -2, 0},
                                      {0, 0, -2}, {0, 1, -2}, {0, -2, -1}, {0, -1, -2}, {0, 2, -2},
                                      {0, -3, 0}, {0, 0, -3}, {1, 0, 0},   {1, -1, 0},  {1, 0, -1},
                                      {1, 1, 0},  {1, 0, 1},  {2, 0, 0},   {2, 1, 0},   {2, 0, 1}};

stencil stencil_over(stencil_kind kind, tile_area tile, float *const *planes, size_t count)
{
    const tap_place *place = kind == STENCIL_SAMPLES ? SAMPLE_TAPS : MISS_TAPS;
    size_t most = kind == STENCIL_SAMPLES ? COUNT_OF(SAMPLE_TAPS) : COUNT_OF(MISS_TAPS);
    stencil sum = {0};
    for (; sum.count < most && (size_t)place->planes_back < count; place++)
        sum.taps[sum.count++] = planes[place->planes_back] + place->down +
                                (place->right + 2 * place->down) * (ptrdiff_t)diagonal_stride(tile);
    return sum;
}

/* Weights are of one order of size or else 0, so their low bits go as they are. */
static unsigned plain_bits(const stencil *sum)
{
    return sum->shift > 3 ? (unsigned)sum->shift - 3 : 0;
}

void stencil_write(bit_writer *bits, const stencil *sum)
{
    write_unsigned(bits, (size_t)sum->shift);
    for (size_t i = 0; i <= sum->count; i++) {
        write_bits(bits, sum->weights[i] != 0, 1);
        if (!sum->weights[i])
            continue;
        write_signed(bits, sum->weights[i] >> plain_bits(sum));
        write_bits(bits, (uint32_t)sum->weights[i] % (1u << plain_bits(sum)), plain_bits(sum));
    }
}

void stencil_read(bit_reader *bits, stencil *sum)
{
    sum->shift = (int)read_unsigned(bits, MAX_SHIFT);
    int32_t limit = WEIGHT_LIMIT >> plain_bits(sum);
    for (size_t i = 0; i <= sum->count; i++) {
        if (!read_bits(bits, 1))
            continue;
        sum->weights[i] = read_signed(bits, -limit, limit) * (1 << plain_bits(sum));
        sum->weights[i] += (int32_t)read_bits(bits, plain_bits(sum));
    }
}
