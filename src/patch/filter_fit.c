#include "patch/filter_fit.h"

#include "base/context.h"
#include "base/parallel.h"
#include "patch/cells.h"

#include <cblas.h>

/* The last row of a system is the error that the terms should explain. */
enum { SYSTEM = FILTER_TERMS + 1, DESCENT_SWEEPS = 200, RIDGE_BITS = 30 };

/* The sample: runs of pixels from a few strips. */
enum { RUN = 256, RUN_SPACING = 3, STRIP_PIXELS = 16, MAX_STRIPS = 8 };

/* The error that filtering a plane must remove, as a share of the mean plane's. */
static const double WORTH_THE_TIME = 0.012;

typedef struct {
    double products[SYSTEM][SYSTEM]; /* a lower triangle */
    size_t pixels;
} normal_equations;

typedef struct {
    const plane_source *source;
    const patch_factors *factors;
    size_t strips;
    normal_equations *equations; /* for each strip, then each plane */
} fit_job;

typedef struct {
    const plane_source *planes;
    cell_walk cells;
    normal_equations *equations;
    float *source[MAX_PLANES], *terms;
} row_sampler;

/* Only files for the eye have a coarseness. */
static term_range fitted_terms(const patch_factors *factors, size_t plane)
{
    return terms_of(plane, has_coarseness(factors));
}

/* An error counts in the steps of its zone. */
static void add_run(const row_sampler *sampler, const filter_input *run, size_t plane, size_t start)
{
    const patch_factors *factors = sampler->cells.factors;
    term_range range = fitted_terms(factors, plane);
    size_t count = range.end - range.first + 1;
    float *errors = sampler->terms + (count - 1) * RUN, products[SYSTEM][SYSTEM];
    SIMD_CALL(post_filter_terms)(run, plane, range, sampler->terms, RUN);
    for (size_t x = 0; x < run->width; x++)
        errors[x] = sampler->source[plane][start + x] - run->first[plane * run->apart + x];
    float edge = edge_height(factors);
    for (size_t t = 0; has_coarseness(factors) && t < count; t++)
        for (size_t zone = 0; zone * ZONE < run->width; zone++) {
            float *terms = sampler->terms + t * RUN + zone * ZONE,
                  weight = edge * run->sharpness[zone];
            for (size_t x = 0; x < ZONE; x++)
                terms[x] *= weight;
        }
    cblas_ssyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)count, (int)run->width, 1,
                sampler->terms, RUN, 0, products[0], SYSTEM);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            sampler->equations[plane].products[i][j] += products[i][j];
    sampler->equations[plane].pixels += run->width;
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
        run.first += start;
        run.sharpness += start / ZONE;
        for (size_t p = 0; p < run.planes; p++)
            add_run(sampler, &run, p, start);
    }
}

static row_sampler start_sampler(carver *block, const fit_job *fit, size_t strip)
{
    row_sampler sampler = {fit->source, cell_walk_start(block, fit->factors),
                           .equations = &fit->equations[strip * fit->factors->shape.count]};
    for (size_t p = 0; p < fit->factors->shape.count; p++)
        sampler.source[p] = carve(block, fit->factors->tiling.pixel_stride, sizeof(float));
    sampler.terms = carve_zeroed(block, SYSTEM, RUN * sizeof(float));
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

static void choose_weights(const fit_job *fit, double bit_worth, plane_filter *filters)
{
    normal_equations *totals = fit->equations;
    size_t planes = fit->factors->shape.count;
    for (size_t i = planes; i < fit->strips * planes; i++) {
        cblas_daxpy(SYSTEM * SYSTEM, 1, totals[i].products[0], 1, totals[i % planes].products[0],
                    1);
        totals[i % planes].pixels += totals[i].pixels;
    }
    double share =
        (double)totals->pixels / (double)(fit->source->shape.width * fit->source->shape.height);
    double error = 0;
    for (size_t p = 0; p < planes; p++) {
        term_range range = fitted_terms(fit->factors, p);
        error += totals[p].products[range.end - range.first][range.end - range.first];
    }
    for (size_t p = 0; p < planes; p++) {
        term_range range = fitted_terms(fit->factors, p);
        int32_t *weights = filters[p].weights;
        double removed = solve_weights(totals[p].products, range.end - range.first,
                                       RIDGE_BITS * bit_worth, weights + range.first),
               bits = 0;
        for (size_t t = 0; t < range.end; t++)
            bits += signed_length(weights[t]);
        if (removed <= bits * bit_worth * share + WORTH_THE_TIME * error / (double)planes)
            filters[p] = (plane_filter){0};
    }
}

svdimg_status fit_filter(svdimg_context *context, const plane_source *source,
                         patch_factors *factors, double lambda)
{
    fit_job fit = {source, factors,
                   min_size(MAX_STRIPS, divide_up(source->shape.height, 2 * STRIP_PIXELS)), NULL};
    if (!(fit.equations = allocate_zeroed(fit.strips * source->shape.count, sizeof *fit.equations)))
        return FAIL_MEMORY(context);
    svdimg_status status =
        parallel_for(context, fit.strips, CARVED_BYTES(start_sampler, &fit, 0), sample_strip, &fit);
    if (status == SVDIMG_OK)
        choose_weights(&fit, lambda * pow(step_of(factors), 2), factors->filters);
    release(fit.equations);
    return status;
}
