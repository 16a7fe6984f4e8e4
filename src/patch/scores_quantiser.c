#include "patch/scores_quantiser.h"

#include "base/context.h"
#include "base/fitted.h"
#include "base/parallel.h"
#include "entropy/trellis.h"
#include "patch/neighbours.h"
#include "patch/region_fit.h"
#include "patch/unfold.h"

/* In steps. A diagonal with nothing larger is not worth reaching. */
FITTED float WORTH_REACHING = 1.6f;

enum { SAMPLE_SPACING = 12, FEWEST_SAMPLES = 4, MOST_SAMPLES = 20 };

typedef double diagonal_energies[MAX_DIAGONALS];

typedef struct {
    const plane_source *source;
    score_choices choices;
    patch_factors *factors;
    float scales[MAX_LAYERS];    /* all the same */
    diagonal_energies *energies; /* for each stripe, then each plane */
    size_t samples;
    score_cost costs[MOST_SAMPLES];
} score_quantiser;

/* One stripe's working memory. */
typedef struct {
    const score_quantiser *quantiser;
    const patch_tiling *tiling;
    unfolder patches;
    score_neighbours around;
    float *layers; /* for each row of patches in a row of zones, the layers of each plane */
    float *region_scratch;
    int32_t *values, *coarseness;
    void *trellis_scratch;
    byte_buffer store;
    score_cost cost;
} stripe_work;

/* Returns the reach that may be worth its bits. */
static size_t level_scores(stripe_work *work, size_t plane, float *layers, double *energies)
{
    const patch_tiling *tiling = work->tiling;
    const layer_step *steps = work->quantiser->factors->planes[plane].steps;
    size_t reach = 1;
    float beyond = 0;
    for (size_t d = 1; d < tiling->diagonals; d++) {
        size_t first = tiling->first_layer[d];
        float largest;
        float energy =
            SIMD_CALL(level_layers)(tiling, steps + first, tiling->first_layer[d + 1] - first,
                                    work->coarseness, layers + first * tiling->stride, &largest);
        energies[d] += energy;
        beyond += energy;
        if (largest * work->quantiser->scales[0] > WORTH_REACHING) {
            reach = d + 1;
            beyond = 0;
        }
    }
    work->cost.squared_error += beyond * work->quantiser->scales[0] * work->quantiser->scales[0];
    return reach;
}

/* The trellis needs every layer's expectations at once, so those come from guessed magnitudes.
 * Returns the reach that is left once it has chosen. */
static size_t choose_values(stripe_work *work, const float *scores, size_t reach)
{
    const patch_tiling *tiling = work->tiling;
    const float *scales = work->quantiser->scales;
    size_t stride = tiling->stride, count = tiling->first_layer[reach];
    for (size_t layer = 1; layer < count; layer++) {
        int32_t *values = work->values + layer * stride;
        SIMD_CALL(expect_layer)(&work->around, layer);
        SIMD_CALL(guess_magnitudes)(scores + layer * stride, scales[0], tiling->lanes, values);
        SIMD_CALL(note_layer)(&work->around, layer, values);
        memcpy(values, work->around.expected, tiling->lanes * sizeof *values);
    }
    work->cost.squared_error += SIMD_CALL(trellis_quantise)(
        &(trellis_grid){count - 1, tiling->columns, stride, scores + stride, scales,
                        work->values + stride,
                        work->quantiser->choices.lambdas[work->around.plane > 0], &work->cost.bits},
        work->trellis_scratch);
    while (count > 1 && memcmp(work->values + (count - 1) * stride, work->around.zeros,
                               tiling->lanes * sizeof(int32_t)) == 0)
        count--;
    while (tiling->first_layer[reach - 1] >= count)
        reach--;
    return reach;
}

static void quantise_row(stripe_work *work, size_t row, size_t plane, float *layers,
                         double *energies)
{
    patch_factors *factors = work->quantiser->factors;
    const patch_tiling *tiling = work->tiling;
    SIMD_CALL(begin_plane)(&work->around, row, plane);
    size_t reach = choose_values(work, layers, level_scores(work, plane, layers, energies));
    factors->planes[plane].score_rows[row] = (score_row){reach, work->store.size};
    work->around.planes[plane].current.count = 0;
    for (size_t layer = 1; layer < tiling->first_layer[reach]; layer++) {
        SIMD_CALL(note_layer)(&work->around, layer, work->values + layer * tiling->stride);
        SIMD_CALL(store_layer)(&work->store, work->values + layer * tiling->stride, tiling->lanes);
    }
}

static void quantise_zone_row(stripe_work *work, size_t first, size_t end,
                              diagonal_energies *energies)
{
    const patch_factors *factors = work->quantiser->factors;
    const patch_tiling *tiling = work->tiling;
    size_t planes = factors->shape.count;
    float *layers = work->layers;
    for (size_t row = first; row < end; row++)
        for (size_t p = 0; p < planes; p++, layers += plane_floats(tiling))
            unfold_row(&work->patches, row, p, tiling->side, layers);
    layers = work->layers;
    if (factors->axes.planes > 1 && work->quantiser->choices.fits_axes)
        SIMD_CALL(fit_region_axes)
    (factors, first * tiling->side / ZONE, !work->around.first_row, end - first, layers,
     work->region_scratch);
    for (size_t row = first; row < end; row++) {
        SIMD_CALL(turn_planes)
        (&factors->axes, tiling, row, false, layer_count(tiling), layers, work->region_scratch);
        spread_coarseness(factors, row, work->coarseness);
        for (size_t p = 0; p < planes; p++, layers += plane_floats(tiling))
            quantise_row(work, row, p, layers, energies[p]);
        SIMD_CALL(end_row)(&work->around);
    }
}

static stripe_work start_stripe(carver *block, const score_quantiser *quantiser)
{
    const patch_factors *factors = quantiser->factors;
    const patch_tiling *tiling = &factors->tiling;
    stripe_work work = {.quantiser = quantiser, .tiling = tiling};
    work.patches = unfolder_start(block, quantiser->source, tiling);
    work.around = neighbours_start(block, factors);
    work.layers = carve(block, ZONE / tiling->side * factors->shape.count * plane_floats(tiling),
                        sizeof(float));
    work.region_scratch = carve(
        block, max_size(region_fit_floats(factors), turning_scratch_floats(&factors->axes, tiling)),
        sizeof(float));
    work.values = carve(block, plane_floats(tiling), sizeof(int32_t));
    work.coarseness = carve(block, tiling->lanes, sizeof(int32_t));
    work.trellis_scratch = carve(block, trellis_scratch_bytes(layer_count(tiling)), 1);
    return work;
}

static svdimg_status quantise_stripe(void *argument, size_t stripe, void *scratch)
{
    const score_quantiser *quantiser = argument;
    patch_factors *factors = quantiser->factors;
    stripe_work work = start_stripe(CARVER(scratch), quantiser);
    work.store = factors->scores[stripe];
    work.store.size = 0;
    size_t rows = ZONE / factors->tiling.side, end = stripe_end(factors, stripe);
    for (size_t row = stripe * factors->stripe_rows; row < end; row += rows)
        quantise_zone_row(&work, row, min_size(row + rows, end),
                          quantiser->energies + stripe * factors->shape.count);
    factors->scores[stripe] = work.store;
    return work.store.failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

/* The rows lie far apart, so each is a stripe's first. */
static svdimg_status sample_zone_row(void *argument, size_t index, void *scratch)
{
    score_quantiser *quantiser = argument;
    const patch_factors *factors = quantiser->factors;
    stripe_work work = start_stripe(CARVER(scratch), quantiser);
    size_t rows = ZONE / factors->tiling.side;
    size_t first = (2 * index + 1) * factors->coarseness.rows / (2 * quantiser->samples) * rows;
    quantise_zone_row(&work, first, min_size(first + rows, factors->tiling.rows),
                      quantiser->energies + index * factors->shape.count);
    quantiser->costs[index] = work.cost;
    buffer_free(&work.store);
    return SVDIMG_OK;
}

/* The caller frees the energies even after a failure. */
static svdimg_status run_tasks(svdimg_context *context, score_quantiser *quantiser, size_t count,
                               parallel_task *task)
{
    const patch_factors *factors = quantiser->factors;
    if (!(quantiser->energies =
              allocate_zeroed(count * factors->shape.count, sizeof(diagonal_energies))))
        return FAIL_MEMORY(context);
    for (size_t layer = 0; layer < MAX_LAYERS; layer++)
        quantiser->scales[layer] = 1 / step_of(factors);
    return parallel_for(context, count, CARVED_BYTES(start_stripe, quantiser), task, quantiser);
}

static kept_layers layers_kept(const score_quantiser *quantiser)
{
    const patch_factors *factors = quantiser->factors;
    kept_layers kept = {.patch_size = factors->tiling.side};
    for (size_t p = 0; p < factors->shape.count; p++) {
        size_t reach = 1;
        for (size_t row = 0; row < factors->tiling.rows; row++)
            reach = max_size(reach, factors->planes[p].score_rows[row].reach);
        kept.ranks[p] = factors->tiling.first_layer[reach];
        for (size_t stripe = 0; stripe < factors->stripes; stripe++)
            for (size_t d = reach; d < factors->tiling.diagonals; d++)
                kept.dropped[p] += quantiser->energies[stripe * factors->shape.count + p][d];
    }
    return kept;
}

svdimg_status quantise_scores(svdimg_context *context, const plane_source *source,
                              score_choices choices, patch_factors *factors, kept_layers *kept)
{
    score_quantiser quantiser = {source, choices, .factors = factors};
    svdimg_status status = run_tasks(context, &quantiser, factors->stripes, quantise_stripe);
    if (status == SVDIMG_OK)
        *kept = layers_kept(&quantiser);
    release(quantiser.energies);
    return status;
}

svdimg_status estimate_scores(svdimg_context *context, const plane_source *source,
                              score_choices choices, patch_factors *factors, score_cost *cost)
{
    size_t zone_rows = factors->coarseness.rows;
    size_t count = max_size(zone_rows / SAMPLE_SPACING, min_size(zone_rows, FEWEST_SAMPLES));
    count = min_size(count, MOST_SAMPLES);
    score_quantiser quantiser = {source, choices, factors, .samples = count};
    svdimg_status status = run_tasks(context, &quantiser, count, sample_zone_row);
    release(quantiser.energies);
    *cost = (score_cost){0};
    for (size_t i = 0; i < count; i++) {
        cost->bits += quantiser.costs[i].bits * (double)zone_rows / (double)count;
        cost->squared_error += quantiser.costs[i].squared_error * (double)zone_rows / (double)count;
    }
    return status;
}
