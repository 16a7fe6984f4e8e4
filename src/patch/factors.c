#include "patch/factors.h"

#include "base/memory.h"
#include "kernels/wavelet.h"

/* `count` maps, one after another, with an entry for each `width` pixels. */
static patch_map create_maps(plane_shape shape, size_t width, size_t count)
{
    patch_map map = {NULL, divide_up(shape.height, ZONE), divide_up(shape.width, width)};
    map.values = allocate_zeroed(count * map.rows, map.columns);
    return map;
}

patch_factors *patch_factors_create(patch_outline outline)
{
    plane_shape shape = outline.shape;
    patch_factors *factors =
        allocate_zeroed(1, sizeof *factors + shape.count * sizeof *factors->planes);
    if (!factors)
        return NULL;
    const patch_tiling *tiling = &factors->tiling;
    patch_tiling_init(&factors->tiling, shape.width, shape.height, outline.side);
    factors->version = outline.version;
    factors->shape = shape;
    factors->stripe_rows = outline.stripe_rows;
    factors->stripes = divide_up(tiling->rows, outline.stripe_rows);
    factors->edge = PLAIN_EDGE;
    factors->coarseness = create_maps(shape, ZONE, 1);
    factors->axes = (region_axes){
        outline.turned_planes, create_maps(shape, REGION_WIDTH, pair_count(outline.turned_planes))};
    factors->filters = allocate_zeroed(shape.count, sizeof *factors->filters);
    factors->scores = allocate_zeroed(factors->stripes, sizeof *factors->scores);
    bool complete = factors->coarseness.values && factors->axes.first.values && factors->filters &&
                    factors->scores;
    for (size_t p = 0; complete && p < shape.count; p++) {
        patch_plane *plane = &factors->planes[p];
        size_t stride = padded_stride(tiling->columns);
        plane->coded_means = allocate_zeroed(tiling->rows, stride * sizeof(int32_t));
        plane->means = allocate(tiling->rows, stride * sizeof(float));
        plane->score_rows = allocate_zeroed(tiling->rows, sizeof *plane->score_rows);
        complete = plane->coded_means && plane->means && plane->score_rows;
    }
    if (complete)
        return factors;
    patch_factors_free(factors);
    return NULL;
}

void patch_factors_free(patch_factors *factors)
{
    if (!factors)
        return;
    for (size_t p = 0; p < factors->shape.count; p++) {
        release(factors->planes[p].coded_means);
        release(factors->planes[p].means);
        release(factors->planes[p].score_rows);
    }
    for (size_t i = 0; factors->scores && i < factors->stripes; i++)
        buffer_free(&factors->scores[i]);
    release(factors->scores);
    release(factors->filters);
    release(factors->axes.first.values);
    release(factors->coarseness.values);
    release(factors);
}

void spread_coarseness(const patch_factors *factors, size_t row, int32_t *coarseness)
{
    const patch_tiling *tiling = &factors->tiling;
    const int8_t *zones = map_row(factors->coarseness, row * tiling->side / ZONE);
    for (size_t x = 0; x < tiling->lanes; x++)
        coarseness[x] = x < tiling->columns ? zones[x * tiling->side / ZONE] : 0;
}

size_t means_scratch_bytes(const patch_factors *factors)
{
    return map_scratch_bytes(max_size(factors->tiling.rows, factors->tiling.columns));
}

void decode_means(patch_factors *factors, size_t plane, void *scratch)
{
    const patch_tiling *tiling = &factors->tiling;
    const patch_plane *own = &factors->planes[plane];
    size_t stride = padded_stride(tiling->columns);
    float step = mean_step(factors, plane);
    for (size_t i = 0; i < tiling->rows * stride; i++)
        own->means[i] = (float)own->coded_means[i] * step;
    SIMD_CALL(wavelet_inverse_grid)(own->means, tiling->rows, tiling->columns, stride, scratch);
}
