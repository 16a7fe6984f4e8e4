#include "patch/scores_quantiser.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "entropy/trellis.h"
#include "kernels/geometric.h"
#include "patch/neighbours.h"
#include "patch/unfold.h"

/* In steps. A diagonal with nothing larger is not worth reaching. */
static const float WORTH_REACHING = 1.75f;

typedef double diagonal_energies[SVDIMG_MAX_CHANNELS][MAX_DIAGONALS];

typedef struct {
    encoding *job;
    patch_factors *factors;
    float lambda;
    float scales[MAX_LAYERS];    /* all the same */
    diagonal_energies *energies; /* for each stripe */
} score_quantiser;

/* One stripe's working memory. */
typedef struct {
    const score_quantiser *quantiser;
    const patch_grid *grid;
    unfolder patches;
    score_neighbours around;
    int32_t *values;
    void *trellis_scratch;
    byte_buffer store;
} stripe_work;

static size_t survey_scores(const stripe_work *work, double *energies)
{
    const patch_grid *grid = work->grid;
    size_t reach = 1;
    for (size_t d = 1; d < grid->diagonals; d++) {
        float largest;
        energies[d] += SIMD_CALL(survey_rows)(
            work->patches.layers + grid->first_layer[d] * grid->stride,
            grid->first_layer[d + 1] - grid->first_layer[d], grid->lanes, grid->stride, &largest);
        if (largest * work->quantiser->scales[0] > WORTH_REACHING)
            reach = d + 1;
    }
    return reach;
}

/* The trellis needs every layer's expectations at once, so those come from guessed magnitudes.
 * Returns the reach that is left once it has chosen. */
static size_t choose_values(stripe_work *work, size_t reach)
{
    const patch_grid *grid = work->grid;
    const float *scores = work->patches.layers, *scales = work->quantiser->scales;
    size_t stride = grid->stride, count = grid->first_layer[reach];
    for (size_t layer = 1; layer < count; layer++) {
        int32_t *values = work->values + layer * stride;
        SIMD_CALL(expect_layer)(&work->around, layer);
        SIMD_CALL(guess_magnitudes)(scores + layer * stride, scales[0], grid->lanes, values);
        SIMD_CALL(note_layer)(&work->around, layer, values);
        memcpy(values, work->around.expected, grid->lanes * sizeof *values);
    }
    SIMD_CALL(trellis_quantise)
    (&(trellis_grid){count - 1, grid->columns, stride, scores + stride, scales,
                     work->values + stride, work->quantiser->lambda},
     work->trellis_scratch);
    while (count > 1 && memcmp(work->values + (count - 1) * stride, work->around.zeros,
                               grid->lanes * sizeof(int32_t)) == 0)
        count--;
    while (grid->first_layer[reach - 1] >= count)
        reach--;
    return reach;
}

static void quantise_row(stripe_work *work, size_t row, size_t plane, double *energies)
{
    patch_factors *factors = work->quantiser->factors;
    const patch_grid *grid = work->grid;
    unfold_row(&work->patches, row, plane, grid->side);
    SIMD_CALL(coefficients_to_scores)
    (&factors->bases[plane], work->patches.layers, grid->lanes, grid->stride);
    SIMD_CALL(begin_plane)(&work->around, row, plane);
    size_t reach = choose_values(work, survey_scores(work, energies));
    factors->score_rows[row][plane] = (score_row){reach, work->store.size};
    work->around.planes[plane].current.count = 0;
    for (size_t layer = 1; layer < grid->first_layer[reach]; layer++) {
        SIMD_CALL(note_layer)(&work->around, layer, work->values + layer * grid->stride);
        SIMD_CALL(store_layer)(&work->store, work->values + layer * grid->stride, grid->lanes);
    }
}

static size_t values_bytes(const patch_grid *grid)
{
    return layer_count(grid) * grid->stride * sizeof(int32_t);
}

static svdimg_status quantise_stripe(void *argument, size_t stripe, void *scratch)
{
    const score_quantiser *quantiser = argument;
    patch_factors *factors = quantiser->factors;
    const patch_grid *grid = &factors->grid;
    char *neighbours = (char *)scratch + unfolder_bytes(grid, factors->planes),
         *values = neighbours + neighbours_bytes(factors);
    stripe_work work = {quantiser,
                        grid,
                        unfolder_start(quantiser->job, grid, scratch),
                        neighbours_start(factors, neighbours),
                        (int32_t *)values,
                        values + values_bytes(grid),
                        factors->scores[stripe]};
    work.store.size = 0;
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++) {
        for (size_t p = 0; p < factors->planes; p++)
            quantise_row(&work, row, p, quantiser->energies[stripe][p]);
        SIMD_CALL(end_row)(&work.around);
    }
    factors->scores[stripe] = work.store;
    return work.store.failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

static void set_ranks(const score_quantiser *quantiser)
{
    const patch_factors *factors = quantiser->factors;
    double dropped[SVDIMG_MAX_CHANNELS] = {0};
    for (size_t p = 0; p < factors->planes; p++) {
        size_t reach = 1;
        for (size_t row = 0; row < factors->grid.rows; row++)
            reach = max_size(reach, factors->score_rows[row][p].reach);
        quantiser->job->header.ranks[p] = factors->grid.first_layer[reach];
        for (size_t stripe = 0; stripe < factors->stripes; stripe++)
            for (size_t d = reach; d < factors->grid.diagonals; d++)
                dropped[p] += quantiser->energies[stripe][p][d];
    }
    encoding_set_truncation(quantiser->job, dropped);
}

svdimg_status quantise_scores(encoding *job, patch_factors *factors, float lambda)
{
    const patch_grid *grid = &factors->grid;
    score_quantiser quantiser = {job, factors, lambda,
                                 .energies =
                                     allocate_zeroed(factors->stripes, sizeof(diagonal_energies))};
    if (!quantiser.energies)
        return FAIL_MEMORY(job->context);
    for (size_t layer = 0; layer < layer_count(grid); layer++)
        quantiser.scales[layer] = 1 / geometric_value(factors->step_code, STEP_BITS);
    size_t scratch_bytes = unfolder_bytes(grid, factors->planes) + neighbours_bytes(factors) +
                           values_bytes(grid) + trellis_scratch_bytes(layer_count(grid));
    svdimg_status status =
        parallel_for(job->context, factors->stripes, scratch_bytes, quantise_stripe, &quantiser);
    if (status == SVDIMG_OK)
        set_ranks(&quantiser);
    release(quantiser.energies);
    return status;
}
