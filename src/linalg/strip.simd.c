/* A cell is 32 bits: a float, or a pair of 16-bit integers. Each loop serves both. */
#include "linalg/strip.h"

#include "image/rows.h"
#include "kernels/squares.h"

#include <math.h>

#if SIMD_LANES > 4
#include <immintrin.h>
#endif

enum {
    TILE_VECTORS = 4,
    TILE_SIDE = SIMD_LANES == 16 ? 4 : 2, /* so that a tile's sums fit the registers */
    GROUP = 4,                            /* rows that are read at a time */
    /* The cells of a row that are taken at a time. The block's share stays in the nearest cache, no
     * sum of integers overflows, and no sum of floats grows long enough to drift. */
    RUN = 512,
};

/* Only one of the two is used, and the compiler drops the other. */
typedef struct {
    float_vector of_floats;
    int_vector of_pairs;
} running_sum;

SIMD_INLINE int_vector load_cells(const float *from)
{
    int_vector cells;
    memcpy(&cells, from, sizeof cells);
#if SIMD_LANES > 4
    __asm__("" : "+v"(cells)); /* or gcc loads it again for each use, which the loads can't feed */
#endif
    return cells;
}

/* In pairs, `entries` are not negative. */
SIMD_INLINE void multiply_add(running_sum *sum, int_vector entries, int_vector weights, bool pairs)
{
    if (!pairs) {
        sum->of_floats += (float_vector)entries * (float_vector)weights;
        return;
    }
#if SIMD_LANES == 16
    sum->of_pairs += (int_vector)_mm512_madd_epi16((__m512i)entries, (__m512i)weights);
#elif SIMD_LANES == 8
    sum->of_pairs += (int_vector)_mm256_madd_epi16((__m256i)entries, (__m256i)weights);
#else
    sum->of_pairs += (entries & 0xffff) * (((weights & 0xffff) ^ 0x8000) - 0x8000) +
                     (entries >> 16) * (weights >> 16);
#endif
}

SIMD_INLINE float_vector total(running_sum sum, bool pairs)
{
    return pairs ? __builtin_convertvector(sum.of_pairs, float_vector) : sum.of_floats;
}

SIMD_INLINE vector_list from(vector_list list, size_t vector, size_t entry)
{
    return (vector_list){list.entries + vector * list.stride + entry, list.stride};
}

/* The rows that will be read next. They may lie past the matrix, so this is no pointer. */
typedef struct {
    uintptr_t address, row_bytes, cell_bytes;
} rows_ahead;

/* Adds to entry i of vector j of the dots the product of vector j of the block with row i. */
SIMD_INLINE void dot_tile(vector_list block, vector_list rows, size_t cells, bool pairs,
                          vector_list dots, rows_ahead ahead)
{
    running_sum sums[TILE_VECTORS][TILE_SIDE] = {0};
#pragma GCC unroll 2
    for (size_t at = 0; at < cells; at += SIMD_LANES) {
        UNROLLED_FOR (size_t i = 0; i < TILE_SIDE / 2; i++) {
            uintptr_t address = ahead.address + i * ahead.row_bytes + at * ahead.cell_bytes;
            __builtin_prefetch((void *)address); // NOLINT(performance-no-int-to-ptr)
        }
        int_vector entries[TILE_SIDE];
        UNROLLED_FOR (size_t i = 0; i < TILE_SIDE; i++)
            entries[i] = load_cells(from(rows, i, at).entries);
        UNROLLED_FOR (size_t j = 0; j < TILE_VECTORS; j++) {
            int_vector weights = load_cells(from(block, j, at).entries);
            UNROLLED_FOR (size_t i = 0; i < TILE_SIDE; i++)
                multiply_add(&sums[j][i], entries[i], weights, pairs);
        }
    }
    /* Adding neighbours, again and again, leaves each sum's total in order. */
    enum { COUNT = TILE_VECTORS * TILE_SIDE };
    float lanes[2 * COUNT * SIMD_LANES], *level = lanes;
    UNROLLED_FOR (size_t i = 0; i < COUNT; i++)
        store_floats(lanes + i * SIMD_LANES, total(sums[i / TILE_SIDE][i % TILE_SIDE], pairs));
    UNROLLED_FOR (size_t size = COUNT * SIMD_LANES; size > COUNT; level += size, size /= 2)
        for (size_t i = 0; i < size / 2; i++)
            level[size + i] = level[2 * i] + level[2 * i + 1];
    for (size_t j = 0; j < TILE_VECTORS; j++)
        for (size_t i = 0; i < TILE_SIDE; i++)
            *from(dots, j, i).entries += level[j * TILE_SIDE + i];
}

/* The same for a whole block and GROUP rows. Each tile fetches its share of the rows ahead. */
SIMD_INLINE void dot_group(vector_list block, vector_list rows, size_t cells, bool pairs,
                           vector_list dots, rows_ahead ahead)
{
    for (size_t i = 0; i < GROUP; i += TILE_SIDE)
        for (size_t j = 0; j < BLOCK; j += TILE_VECTORS) {
            dot_tile(from(block, j, 0), from(rows, i, 0), cells, pairs, from(dots, j, i), ahead);
            ahead.address += TILE_SIDE / 2 * ahead.row_bytes;
        }
}

SIMD_INLINE rows_ahead group_below(const void *rows, ptrdiff_t row_bytes, ptrdiff_t cell_bytes)
{
    return (rows_ahead){(uintptr_t)rows + (uintptr_t)(GROUP * row_bytes), (uintptr_t)row_bytes,
                        (uintptr_t)cell_bytes};
}

void SIMD_NAME(block_dots)(vector_list block, vector_list others, size_t count, size_t length,
                           float *dots)
{
    memset(dots, 0, BLOCK * count * sizeof *dots);
    for (size_t left = 0; left < length; left += RUN)
        for (size_t i = 0; i < count; i += GROUP)
            dot_group(from(block, 0, left), from(others, i, left), min_size(RUN, length - left),
                      false, (vector_list){dots + i, count},
                      group_below(from(others, i, left).entries,
                                  (ptrdiff_t)(others.stride * sizeof(float)), sizeof(float)));
}

/* Returns the step. */
SIMD_INLINE float round_vector(const float *vector, size_t length, int16_t *integers)
{
    float largest = 1e-30f;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < length; i++)
        largest = fabsf(vector[i]) > largest ? fabsf(vector[i]) : largest;
    float scale = INT16_MAX / largest;
    for (size_t i = 0; i < length; i++)
        integers[i] = (int16_t)(vector[i] * scale + copysignf(0.5f, vector[i]));
    return largest / INT16_MAX;
}

void SIMD_NAME(round_block)(vector_list block, size_t length, rounded_block *rounded, float *errors)
{
    size_t stride = 2 * pairs_stride(length);
    for (size_t j = 0; j < BLOCK; j++) {
        float *vector = from(block, j, 0).entries, squares = 0;
        int16_t *integers = rounded->integers + j * stride;
        float step = rounded->steps[j] = round_vector(vector, length, integers);
        memset(integers + length, 0, (stride - length) * sizeof *integers);
#pragma omp simd reduction(+ : squares)
        for (size_t i = 0; i < length; i++) {
            float entry = integers[i] * step;
            squares += (entry - vector[i]) * (entry - vector[i]);
            vector[i] = entry;
        }
        errors[j] = squares;
    }
}

/* The first product pairs each entry with the one beside it, and the second with the one below. */
SIMD_INLINE void widen_two_rows(const uint8_t *restrict upper, const uint8_t *restrict lower,
                                size_t count, int16_t (*restrict beside)[2 * RUN],
                                int16_t *restrict below)
{
    for (size_t i = 0; i < count; i++) {
        below[2 * i] = beside[0][i] = upper[i];
        below[2 * i + 1] = beside[1][i] = lower[i];
    }
}

/* A row past the end repeats the last, and its image is not used. */
SIMD_INLINE void widen_group(const matrix_view *matrix, matrix_block place,
                             int16_t (*beside)[2 * RUN], vector_list cells)
{
    size_t last = place.row + place.rows - 1;
    for (size_t i = 0; i < GROUP; i += 2)
        widen_two_rows(entry_address(matrix, min_size(place.row + i, last), place.column),
                       entry_address(matrix, min_size(place.row + i + 1, last), place.column),
                       place.columns, beside + i, (int16_t *)from(cells, i / 2, 0).entries);
}

SIMD_INLINE double energy_of(const matrix_view *matrix, matrix_block place, vector_list cells,
                             bool pairs)
{
    double energy = 0;
    for (size_t i = 0; i < place.rows; i++) {
        const void *bytes = entry_address(matrix, place.row + i, place.column);
        energy += pairs ? (double)SIMD_NAME(squared_distance)(bytes, NULL, place.columns, 8)
                        : SIMD_NAME(sum_of_squares)(from(cells, i, 0).entries, place.columns);
    }
    return energy;
}

/* Floats that need no scaling are multiplied where they lie, as far as they fill whole tiles.
 * Rows a multiple of 2 kB apart are not, since they would evict each other from the cache. */
SIMD_INLINE size_t columns_in_place(const strip_job *job, bool pairs)
{
    const matrix_view *matrix = job->matrix;
    bool is_aligned =
        ((uintptr_t)matrix->entries | (size_t)matrix->row_stride) % sizeof(float) == 0;
    bool suits = !pairs && matrix->type == SVDIMG_ENTRIES_FLOAT && is_plain(matrix) && is_aligned &&
                 matrix->row_stride % 2048 > 0 && job->scale == 1 && job->rows % GROUP == 0;
    return suits ? matrix->columns - matrix->columns % (TILE_SIDE * SIMD_LANES) : 0;
}

/* The strip's cells from that column on. */
SIMD_INLINE vector_list cells_at(const strip_job *job, size_t left, size_t in_place)
{
    if (left < in_place)
        return (vector_list){(float *)entry_address(job->matrix, job->top, left),
                             (size_t)job->matrix->row_stride / sizeof(float)};
    return (vector_list){job->cells + left, padded_stride(job->matrix->columns)};
}

/* Fills the cells and, if there is a block, adds to the images. Otherwise returns the energy. */
SIMD_INLINE double read_and_multiply(const strip_job *job, size_t in_place, vector_list images,
                                     bool pairs)
{
    _Alignas(64) int16_t beside[GROUP][2 * RUN];
    if (pairs) /* what lies past a row's end meets zeros in the block, but must be set */
        memset(beside, 0, sizeof beside);
    const matrix_view *matrix = job->matrix;
    size_t per_cell = pairs ? 2 : 1;
    vector_list block =
        pairs ? (vector_list){(float *)job->rounded->integers, pairs_stride(matrix->columns)}
              : job->block;
    double energy = 0;
    for (size_t left = 0, count; left < matrix->columns; left += count) {
        count = min_size(per_cell * RUN, (left < in_place ? in_place : matrix->columns) - left);
        for (size_t i = 0; i < job->rows; i += GROUP) {
            matrix_block place = {job->top + i, left, min_size(GROUP, job->rows - i), count};
            vector_list rows = from(cells_at(job, left, in_place), i / per_cell, 0);
            if (pairs)
                widen_group(matrix, place, beside, rows);
            else if (left >= in_place)
                SIMD_NAME(read_floats)(matrix, place, job->scale, rows.entries, rows.stride);
            rows_ahead ahead = group_below(entry_address(matrix, place.row, left),
                                           matrix->row_stride, pairs ? 2 : matrix->column_stride);
            if (job->block.entries)
                dot_group(from(block, 0, left / per_cell),
                          pairs ? (vector_list){(float *)beside, RUN} : rows,
                          divide_up(place.columns, per_cell), pairs, from(images, 0, i), ahead);
            else
                energy += energy_of(matrix, place, rows, pairs);
        }
    }
    return energy;
}

/* Adds to a tile of the sums: row k of the cells, times cell k of each vector's weights. */
SIMD_INLINE void sum_tile(vector_list cells, size_t depth, vector_list weights, const float *steps,
                          bool pairs, vector_list to, size_t side)
{
    running_sum sums[TILE_VECTORS][TILE_SIDE] = {0};
#pragma GCC unroll 2
    for (size_t k = 0; k < depth; k++) {
        int_vector entries[TILE_SIDE];
        UNROLLED_FOR (size_t i = 0; i < side; i++)
            entries[i] = load_cells(from(cells, k, i * SIMD_LANES).entries);
        UNROLLED_FOR (size_t j = 0; j < TILE_VECTORS; j++) {
            int32_t weight;
            memcpy(&weight, from(weights, j, k).entries, sizeof weight);
            UNROLLED_FOR (size_t i = 0; i < side; i++)
                multiply_add(&sums[j][i], entries[i], (int_vector){0} + weight, pairs);
        }
    }
    UNROLLED_FOR (size_t j = 0; j < TILE_VECTORS; j++)
        UNROLLED_FOR (size_t i = 0; i < side; i++) {
            float *sum = from(to, j, i * SIMD_LANES).entries;
            store_floats(sum, load_floats(sum) + steps[j] * total(sums[j][i], pairs));
        }
}

SIMD_INLINE double multiply(const strip_job *job, bool pairs)
{
    size_t columns = job->matrix->columns, width = round_up(columns, SIMD_MAX_LANES);
    size_t depth = pairs ? divide_up(job->rows, 2) : job->rows;
    size_t in_place = columns_in_place(job, pairs);
    for (size_t k = 0; k < round_up(depth, GROUP); k++) {
        size_t used = k < depth ? columns : 0;
        memset(from(cells_at(job, used, 0), k, 0).entries, 0, (width - used) * sizeof(float));
    }
    _Alignas(64) float images[BLOCK][2 * STRIP_CELLS] = {0}, steps[BLOCK];
    _Alignas(64) int16_t rounded[BLOCK][2 * STRIP_CELLS] = {0};
    double energy =
        read_and_multiply(job, in_place, (vector_list){images[0], 2 * STRIP_CELLS}, pairs);
    for (size_t j = 0; j < BLOCK; j++) {
        float *image = from(job->images, j, 0).entries;
        for (size_t i = 0; job->block.entries && i < job->rows; i++)
            image[i] = images[j][i] * (pairs ? job->rounded->steps[j] : 1);
        steps[j] = pairs ? round_vector(image, job->rows, rounded[j]) : 1;
    }
    vector_list weights = pairs ? (vector_list){(float *)rounded, STRIP_CELLS} : job->images;
    for (size_t at = 0, side; at < width; at += side * SIMD_LANES) {
        side = at + TILE_SIDE * SIMD_LANES <= width ? TILE_SIDE : 1;
        for (size_t j = 0; j < BLOCK; j += TILE_VECTORS)
            if (side == TILE_SIDE)
                sum_tile(cells_at(job, at, in_place), depth, from(weights, j, 0), steps + j, pairs,
                         from(job->sums, j, at), TILE_SIDE);
            else
                sum_tile(cells_at(job, at, in_place), depth, from(weights, j, 0), steps + j, pairs,
                         from(job->sums, j, at), 1);
    }
    return energy;
}

double SIMD_NAME(multiply_strip)(const strip_job *job)
{
    return job->rounded ? multiply(job, true) : multiply(job, false);
}
