#include "patch/filter_fit.h"

#include "base/context.h"
#include "base/parallel.h"
#include "kernels/geometric.h"
#include "patch/cells.h"

#include <cblas.h>

/* The last row of a system is the error that the terms should explain. */
enum { SYSTEM = FILTER_TERMS + 1, DESCENT_SWEEPS = 200, RIDGE_BITS = 30 };

/* The sample: runs of pixels from a few strips. */
enum { RUN = 256, RUN_SPACING = 3, STRIP_PIXELS = 16, MAX_STRIPS = 8 };

/* The share of the error that filtering a plane must remove. */
static const double WORTH_THE_TIME = 0.004;

typedef struct {
    double products[MAX_PLANES][SYSTEM][SYSTEM]; /* lower triangles */
    size_t pixels;
} normal_equations;

typedef struct {
    const plane_source *source;
    const patch_factors *factors;
    size_t strips;
    normal_equations *equations; /* for each strip */
} fit_job;

typedef struct {
    const plane_source *planes;
    cell_walk cells;
    normal_equations *equations;
    float *source[MAX_PLANES], *terms[MAX_PLANES];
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
    sampler->planes->read_row(sampler->planes->self, y, sampler->source);
    size_t runs = divide_up(input->width, RUN), spacing = min_size(runs, RUN_SPACING);
    for (size_t start = y % spacing * RUN; start < input->width; start += spacing * RUN) {
        filter_input run = *input;
        run.width = min_size(RUN, input->width - start);
        for (size_t p = 0; p < run.planes; p++)
            run.rows[p] += start;
        add_run(sampler, &run, start);
    }
}

static row_sampler start_sampler(carver *block, const fit_job *fit, size_t strip)
{
    row_sampler sampler = {fit->source, cell_walk_start(block, fit->factors),
                           .equations = &fit->equations[strip]};
    for (size_t p = 0; p < fit->factors->shape.count; p++) {
        sampler.source[p] = carve(block, fit->factors->tiling.pixel_stride, sizeof(float));
        sampler.terms[p] = carve(block, SYSTEM, RUN * sizeof(float));
    }
    return sampler;
}

static svdimg_status sample_strip(void *argument, size_t strip, void *scratch)
{
    const fit_job *fit = argument;
    const patch_tiling *tiling = &fit->factors->tiling;
    row_sampler sampler = start_sampler(CARVER(scratch), fit, strip);
    size_t first = (2 * strip + 1) * tiling->rows / (2 * fit->strips);
    size_t end = min_size(first + divide_up(STRIP_PIXELS, tiling->side), tiling->rows + 1);
    walk_cells(&sampler.cells, first, end, sample_row, &sampler);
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
    for (size_t strip = 1; strip < fit->strips; strip++) {
        cblas_daxpy(sizeof total->products / sizeof(double), 1,
                    fit->equations[strip].products[0][0], 1, total->products[0][0], 1);
        total->pixels += fit->equations[strip].pixels;
    }
    double share =
        (double)total->pixels / (double)(fit->source->shape.width * fit->source->shape.height);
    double error = 0;
    for (size_t p = 0; p < fit->factors->shape.count; p++)
        error += total->products[p][filter_terms(p)][filter_terms(p)];
    for (size_t p = 0; p < fit->factors->shape.count; p++) {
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

svdimg_status fit_filter(svdimg_context *context, const plane_source *source,
                         patch_factors *factors, double lambda)
{
    fit_job fit = {source, factors,
                   min_size(MAX_STRIPS, divide_up(source->shape.height, 2 * STRIP_PIXELS)), NULL};
    if (!(fit.equations = allocate_zeroed(fit.strips, sizeof *fit.equations)))
        return FAIL_MEMORY(context);
    svdimg_status status =
        parallel_for(context, fit.strips, CARVED_BYTES(start_sampler, &fit, 0), sample_strip, &fit);
    if (status == SVDIMG_OK)
        choose_weights(&fit, lambda * pow(geometric_value(factors->step_code, STEP_BITS), 2),
                       &factors->filter);
    release(fit.equations);
    return status;
}
