#include "patch/scores_quantiser.h"

#include "base/context.h"
#include "base/parallel.h"
#include "entropy/trellis.h"
#include "kernels/geometric.h"
#include "patch/neighbours.h"
#include "patch/unfold.h"

/* In steps. A diagonal with nothing larger is not worth reaching. */
static const float WORTH_REACHING = 1.75f;

typedef double diagonal_energies[MAX_PLANES][MAX_DIAGONALS];

typedef struct {
    const plane_source *source;
    patch_factors *factors;
    float scales[MAX_LAYERS];    /* all the same */
    diagonal_energies *energies; /* for each stripe */
} score_quantiser;

/* One stripe's working memory. */
typedef struct {
    const score_quantiser *quantiser;
    const patch_tiling *tiling;
    unfolder patches;
    score_neighbours around;
    int32_t *values;
    void *trellis_scratch;
    byte_buffer store;
} stripe_work;

static size_t survey_scores(const stripe_work *work, double *energies)
{
    const patch_tiling *tiling = work->tiling;
    size_t reach = 1;
    for (size_t d = 1; d < tiling->diagonals; d++) {
        float largest;
        energies[d] +=
            SIMD_CALL(survey_rows)(work->patches.layers + tiling->first_layer[d] * tiling->stride,
                                   tiling->first_layer[d + 1] - tiling->first_layer[d],
                                   tiling->lanes, tiling->stride, &largest);
        if (largest * work->quantiser->scales[0] > WORTH_REACHING)
            reach = d + 1;
    }
    return reach;
}

/* The trellis needs every layer's expectations at once, so those come from guessed magnitudes.
 * Returns the reach that is left once it has chosen. */
static size_t choose_values(stripe_work *work, size_t reach)
{
    const patch_tiling *tiling = work->tiling;
    const float *scores = work->patches.layers, *scales = work->quantiser->scales;
    size_t stride = tiling->stride, count = tiling->first_layer[reach];
    for (size_t layer = 1; layer < count; layer++) {
        int32_t *values = work->values + layer * stride;
        SIMD_CALL(expect_layer)(&work->around, layer);
        SIMD_CALL(guess_magnitudes)(scores + layer * stride, scales[0], tiling->lanes, values);
        SIMD_CALL(note_layer)(&work->around, layer, values);
        memcpy(values, work->around.expected, tiling->lanes * sizeof *values);
    }
    SIMD_CALL(trellis_quantise)
    (&(trellis_grid){count - 1, tiling->columns, stride, scores + stride, scales,
                     work->values + stride, SCORE_LAMBDA},
     work->trellis_scratch);
    while (count > 1 && memcmp(work->values + (count - 1) * stride, work->around.zeros,
                               tiling->lanes * sizeof(int32_t)) == 0)
        count--;
    while (tiling->first_layer[reach - 1] >= count)
        reach--;
    return reach;
}

static void quantise_row(stripe_work *work, size_t row, size_t plane, double *energies)
{
    patch_factors *factors = work->quantiser->factors;
    const patch_tiling *tiling = work->tiling;
    unfold_row(&work->patches, row, plane, tiling->side);
    SIMD_CALL(begin_plane)(&work->around, row, plane);
    size_t reach = choose_values(work, survey_scores(work, energies));
    factors->score_rows[row][plane] = (score_row){reach, work->store.size};
    work->around.planes[plane].current.count = 0;
    for (size_t layer = 1; layer < tiling->first_layer[reach]; layer++) {
        SIMD_CALL(note_layer)(&work->around, layer, work->values + layer * tiling->stride);
        SIMD_CALL(store_layer)(&work->store, work->values + layer * tiling->stride, tiling->lanes);
    }
}

static stripe_work start_stripe(carver *block, const score_quantiser *quantiser)
{
    const patch_tiling *tiling = &quantiser->factors->tiling;
    stripe_work work = {.quantiser = quantiser, .tiling = tiling};
    work.patches = unfolder_start(block, quantiser->source, tiling);
    work.around = neighbours_start(block, quantiser->factors);
    work.values = carve(block, layer_count(tiling) * tiling->stride, sizeof(int32_t));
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
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++) {
        for (size_t p = 0; p < factors->shape.count; p++)
            quantise_row(&work, row, p, quantiser->energies[stripe][p]);
        SIMD_CALL(end_row)(&work.around);
    }
    factors->scores[stripe] = work.store;
    return work.store.failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

static kept_layers layers_kept(const score_quantiser *quantiser)
{
    const patch_factors *factors = quantiser->factors;
    kept_layers kept = {.patch_size = factors->tiling.side};
    for (size_t p = 0; p < factors->shape.count; p++) {
        size_t reach = 1;
        for (size_t row = 0; row < factors->tiling.rows; row++)
            reach = max_size(reach, factors->score_rows[row][p].reach);
        kept.ranks[p] = factors->tiling.first_layer[reach];
        for (size_t stripe = 0; stripe < factors->stripes; stripe++)
            for (size_t d = reach; d < factors->tiling.diagonals; d++)
                kept.dropped[p] += quantiser->energies[stripe][p][d];
    }
    return kept;
}

svdimg_status quantise_scores(svdimg_context *context, const plane_source *source,
                              patch_factors *factors, kept_layers *kept)
{
    score_quantiser quantiser = {.source = source, .factors = factors};
    if (!(quantiser.energies = allocate_zeroed(factors->stripes, sizeof(diagonal_energies))))
        return FAIL_MEMORY(context);
    for (size_t layer = 0; layer < MAX_LAYERS; layer++)
        quantiser.scales[layer] = 1 / geometric_value(factors->step_code, STEP_BITS);
    svdimg_status status =
        parallel_for(context, factors->stripes, CARVED_BYTES(start_stripe, &quantiser),
                     quantise_stripe, &quantiser);
    if (status == SVDIMG_OK)
        *kept = layers_kept(&quantiser);
    release(quantiser.energies);
    return status;
}
