#include "patch/filter_fit.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/geometric.h"
#include "patch/cells.h"

#include <cblas.h>

/* The last row of a system is the error that the terms should explain. */
enum { SYSTEM = FILTER_TERMS + 1, DESCENT_SWEEPS = 200, RIDGE_BITS = 30 };

/* The sample: runs of pixels from a few bands. */
enum { RUN = 256, RUN_SPACING = 3, BAND_PIXELS = 16, MAX_BANDS = 8 };

/* The share of the error that filtering a plane must remove. */
static const double WORTH_THE_TIME = 0.004;

typedef struct {
    double products[SVDIMG_MAX_CHANNELS][SYSTEM][SYSTEM]; /* lower triangles */
    size_t pixels;
} normal_equations;

typedef struct {
    const encoding *job;
    const patch_factors *factors;
    size_t bands;
    normal_equations *equations; /* for each band */
} fit_job;

typedef struct {
    const encoding *job;
    normal_equations *equations;
    float *source[SVDIMG_MAX_CHANNELS], *terms[SVDIMG_MAX_CHANNELS];
} row_sampler;

static void add_run(const row_sampler *sampler, const filter_input *run, size_t start)
{
    SIMD_CALL(post_filter_terms)(run, sampler->terms, RUN);
    for (size_t p = 0; p < run->planes; p++) {
        size_t count = filter_terms(p) + 1;
        float *errors = sampler->terms[p] + filter_terms(p) * RUN, products[SYSTEM][SYSTEM];
        for (size_t x = 0; x < run->width; x++)
            errors[x] = sampler->source[p][start + x] - run->rows[p][x];
        cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)count, (int)run->width, 1,
                    sampler->terms[p], RUN, 0, products[0], SYSTEM);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j <= i; j++)
                sampler->equations->products[p][i][j] += products[i][j];
    }
    sampler->equations->pixels += run->width;
}

/* Neighbouring rows say much the same, so each gives only some of its runs. */
static void sample_row(void *visitor, size_t y, const filter_input *input)
{
    const row_sampler *sampler = visitor;
    SIMD_CALL(pixels_to_planes)
    (sampler->job->image, y, &sampler->job->header.colour, 1, sampler->source);
    size_t runs = divide_up(input->width, RUN), spacing = min_size(runs, RUN_SPACING);
    for (size_t start = y % spacing * RUN; start < input->width; start += spacing * RUN) {
        filter_input run = *input;
        run.width = min_size(RUN, input->width - start);
        for (size_t p = 0; p < run.planes; p++)
            run.rows[p] += start;
        add_run(sampler, &run, start);
    }
}

static size_t sampler_floats(const patch_factors *factors)
{
    return factors->grid.pixel_stride + (size_t)SYSTEM * RUN;
}

static svdimg_status sample_band(void *argument, size_t band, void *scratch)
{
    const fit_job *fit = argument;
    const patch_grid *grid = &fit->factors->grid;
    row_sampler sampler = {.job = fit->job, .equations = &fit->equations[band]};
    float *memory = (float *)((char *)scratch + cells_scratch_bytes(fit->factors));
    for (size_t p = 0; p < fit->factors->planes; p++, memory += sampler_floats(fit->factors)) {
        sampler.source[p] = memory;
        sampler.terms[p] = memory + grid->pixel_stride;
    }
    size_t first = (2 * band + 1) * grid->rows / (2 * fit->bands);
    walk_cells(fit->factors, fit->job->image, first,
               min_size(first + divide_up(BAND_PIXELS, grid->side), grid->rows + 1), scratch,
               sample_row, &sampler);
    return SVDIMG_OK;
}

static double entry(double products[SYSTEM][SYSTEM], size_t i, size_t j)
{
    return i > j ? products[i][j] : products[j][i];
}

/* Moves one weight at a time to its best value, first freely and then among the integers, so that
 * the others make up for each rounding. The ridge keeps noise from buying large weights. Returns
 * the squared error that the weights remove. */
static double solve_weights(double products[SYSTEM][SYSTEM], size_t count, double ridge,
                            int32_t *weights)
{
    double found[FILTER_TERMS] = {0}, rest[FILTER_TERMS];
    for (size_t i = 0; i < count; i++)
        rest[i] = products[count][i];
    for (size_t sweep = 0; sweep < DESCENT_SWEEPS; sweep++)
        for (size_t i = 0; i < count; i++) {
            double best = (rest[i] + products[i][i] * found[i]) / (products[i][i] + ridge);
            weights[i] =
                (int32_t)lround(fmin(fmax(best * WEIGHT_UNIT, -WEIGHT_LIMIT), WEIGHT_LIMIT));
            bool rounded = sweep + 2 * (count - i) >= DESCENT_SWEEPS;
            double change = (rounded ? (double)weights[i] / WEIGHT_UNIT : best) - found[i];
            found[i] += change;
            for (size_t j = 0; j < count; j++)
                rest[j] -= change * entry(products, i, j);
        }
    double removed = 0;
    for (size_t i = 0; i < count; i++)
        removed += found[i] * (products[count][i] + rest[i]);
    return removed;
}

static void choose_weights(const fit_job *fit, double bit_worth, post_filter *filter)
{
    normal_equations *total = fit->equations;
    for (size_t band = 1; band < fit->bands; band++) {
        cblas_daxpy(sizeof total->products / sizeof(double), 1, fit->equations[band].products[0][0],
                    1, total->products[0][0], 1);
        total->pixels += fit->equations[band].pixels;
    }
    double share =
        (double)total->pixels / (double)(fit->job->image->width * fit->job->image->height);
    double error = 0;
    for (size_t p = 0; p < fit->factors->planes; p++)
        error += total->products[p][filter_terms(p)][filter_terms(p)];
    for (size_t p = 0; p < fit->factors->planes; p++) {
        int32_t *weights = filter->weights[p];
        double removed = solve_weights(total->products[p], filter_terms(p), RIDGE_BITS * bit_worth,
                                       weights),
               bits = 0;
        for (size_t t = 0; t < filter_terms(p); t++)
            bits += signed_length(weights[t]);
        if (removed <= bits * bit_worth * share + WORTH_THE_TIME * error)
            memset(weights, 0, sizeof filter->weights[p]);
    }
}

svdimg_status fit_filter(const encoding *job, patch_factors *factors, double lambda)
{
    fit_job fit = {job, factors,
                   min_size(MAX_BANDS, divide_up(job->image->height, 2 * BAND_PIXELS)), NULL};
    if (!(fit.equations = allocate_zeroed(fit.bands, sizeof *fit.equations)))
        return FAIL_MEMORY(job->context);
    size_t scratch_bytes =
        cells_scratch_bytes(factors) + factors->planes * sampler_floats(factors) * sizeof(float);
    svdimg_status status = parallel_for(job->context, fit.bands, scratch_bytes, sample_band, &fit);
    if (status == SVDIMG_OK)
        choose_weights(&fit, lambda * pow(geometric_value(factors->step_code, STEP_BITS), 2),
                       &factors->filter);
    release(fit.equations);
    return status;
}
