#include "patch/lapped.h"

enum { FUNCTION_STRIDE = 2 * MAX_PATCH };

/* A line holds its cells one after another. Phase j holds pixel j of every cell. */
SIMD_INLINE void regroup(float *restrict line, float *restrict phases, const patch_tiling *tiling,
                         size_t side, bool to_phases)
{
    size_t stride = tiling->stride;
    for (size_t start = 0; start < tiling->cell_lanes; start += SIMD_MAX_LANES)
#pragma omp simd
        for (size_t x = start; x < start + SIMD_MAX_LANES; x++)
            UNROLLED_FOR (size_t j = 0; j < side; j++)
                if (to_phases)
                    phases[j * stride + x] = line[x * side + j];
                else
                    line[x * side + j] = phases[j * stride + x];
}

/* A constant side turns the loop into vector shuffles. */
SIMD_INLINE void regroup_any_side(float *line, float *phases, const patch_tiling *tiling,
                                  bool to_phases)
{
    if (tiling->side == 8)
        regroup(line, phases, tiling, 8, to_phases);
    else
        regroup(line, phases, tiling, 16, to_phases);
}

static size_t line_columns(const patch_tiling *tiling)
{
    return round_up((tiling->columns + 1) * tiling->side, SIMD_MAX_LANES);
}

/* Frequency k of `out` is function k against two cells. */
static void analyse(const patch_tiling *tiling, const float *first, const float *second,
                    size_t count, size_t columns, size_t stride, float *out)
{
    for (size_t cell = 0; cell < 2; cell++) {
        SIMD_NAME(multiply_fused)
        (&(product){.rows = count,
                    .depth = tiling->side,
                    .columns = columns,
                    .a = tiling->analysis[0] + cell * tiling->side,
                    .a_row_step = FUNCTION_STRIDE,
                    .a_depth_step = 1,
                    .b = cell ? second : first,
                    .b_stride = stride,
                    .c = out,
                    .c_stride = stride,
                    .accumulate = cell});
    }
}

void SIMD_NAME(analyse_down)(const patch_tiling *tiling, const float *above, const float *below,
                             size_t count, float *lines)
{
    analyse(tiling, above, below, count, line_columns(tiling), tiling->pixel_stride, lines);
}

void SIMD_NAME(analyse_across)(const patch_tiling *tiling, const float *lines, size_t count,
                               float *layers, float *scratch)
{
    size_t stride = tiling->stride;
    int32_t columns = (int32_t)tiling->columns, lanes = (int32_t)tiling->lanes;
    float *phases = scratch, *coefficients = scratch + (tiling->side + 1) * stride;
    for (size_t down = 0; down < count; down++) {
        regroup_any_side((float *)lines + down * tiling->pixel_stride, phases, tiling, true);
        analyse(tiling, phases, phases + 1, count, tiling->lanes, stride, coefficients);
        for (size_t across = 0; across < count; across++) {
            float *restrict layer = layers + tiling->layer_at[down][across] * stride;
            const float *restrict from = coefficients + across * stride;
            for (int32_t start = 0; start < lanes; start += SIMD_MAX_LANES)
#pragma omp simd
                for (int32_t x = start; x < start + SIMD_MAX_LANES; x++) {
                    float coefficient = from[x];
                    layer[x] = x < columns ? coefficient : 0;
                }
        }
    }
}

/* A cell takes the second half of the functions of the patch before it, and then the first half of
 * those of the patch after it. */
static void add_patch(const patch_tiling *tiling, patch_lines patch, bool after, size_t columns,
                      size_t stride, float *cell)
{
    SIMD_NAME(multiply_exactly)
    (&(product){.rows = tiling->side,
                .depth = patch.count,
                .columns = columns,
                .a = tiling->synthesis[patch.mirrored][0] + (after ? 0 : tiling->side),
                .a_row_step = 1,
                .a_depth_step = FUNCTION_STRIDE,
                .b = patch.lines,
                .b_stride = stride,
                .c = cell,
                .c_stride = stride,
                .accumulate = after});
}

void SIMD_NAME(synthesise_across)(const patch_tiling *tiling, const float *layers, size_t reach,
                                  float *lines, float *scratch)
{
    size_t stride = tiling->stride, columns = tiling->columns;
    float *phases = scratch, *coefficients = scratch + (tiling->side + 1) * stride;
    for (size_t down = 0; down < min_size(reach, tiling->side); down++) {
        size_t count = min_size(reach - down, tiling->side);
        for (size_t across = 0; across < count; across++) {
            const float *layer = layers + tiling->layer_at[down][across] * stride;
            float *padded = memcpy(coefficients + across * stride, layer, columns * sizeof *layer);
            padded[-1] = across % 2 ? -layer[0] : layer[0];
            padded[columns] = across % 2 ? -layer[columns - 1] : layer[columns - 1];
        }
        for (int after = 0; after < 2; after++)
            add_patch(tiling, (patch_lines){coefficients - !after, count, false}, after,
                      tiling->cell_lanes, stride, phases);
        regroup_any_side(lines + down * tiling->pixel_stride, phases, tiling, false);
    }
}

void SIMD_NAME(synthesise_down)(const patch_tiling *tiling, patch_lines above, patch_lines below,
                                float *cells)
{
    add_patch(tiling, above, false, line_columns(tiling), tiling->pixel_stride, cells);
    add_patch(tiling, below, true, line_columns(tiling), tiling->pixel_stride, cells);
}
