#include "linalg/truncated.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/scoped.h"
#include "kernels/squares.h"
#include "linalg/blas.h"
#include "linalg/long_vectors.h"
#include "linalg/passes.h"
#include "linalg/spectrum.h"

#include <math.h>

/* The promise is 10^-4 of the error, which is 2 * 10^-4 of its square. */
static const double TOLERANCE = 1.2e-4;

/* What rounding the vectors to integers may add to that. */
static const double BLUR_TOLERANCE = 2e-5;

/* For a tail so near its limit that the shortfall could decide the rank. */
static const double CLOSE_TOLERANCE = 1e-7;

/* Shares of the energy. A tail under FAINT_TAIL is too small for single precision to judge, one
 * under ZERO_TAIL looks to it like none, and one under SQUARED_TAIL is too small for the Gram
 * matrix. */
static const double FAINT_TAIL = 5e-6, ZERO_TAIL = 1e-11, SQUARED_TAIL = 1e-8;

/* A layer this many times the tail has a rounding error that would show in the tail. Products of
 * integers round less. */
static const double STRONG_LAYER = 10, STRONG_INTEGER_LAYER = 150;

void truncation_free(truncation *result)
{
    for (size_t c = 0; c < SVDIMG_MAX_CHANNELS; c++) {
        layers_free(&result->layers[c]);
        release(result->sigma[c]);
    }
    *result = (truncation){0};
}

double truncation_tail(const truncation *result, size_t rank)
{
    double tail = 0;
    for (size_t c = 0; c < result->count; c++)
        tail += result->tails[c][rank];
    return tail;
}

static bool meets(double tail, double energy, rank_goal goal)
{
    return tail == 0 || tail < goal.tail_share * energy;
}

static svdimg_status create(svdimg_context *context, const matrix_set *set, size_t rank,
                            truncation *result)
{
    truncation_free(result);
    *result = (truncation){.count = set->count, .rank = rank};
    for (size_t c = 0; c < set->count; c++) {
        TRY(layers_create(context, set->matrices->rows, set->matrices->columns, rank,
                          &result->layers[c]));
        result->sigma[c] = allocate(2 * rank + 1, sizeof(double));
        if (!result->sigma[c])
            return FAIL_MEMORY(context);
        result->tails[c] = result->sigma[c] + rank;
    }
    return SVDIMG_OK;
}

static double length_of(const layer_stack *layers, layer_side side, size_t k)
{
    return sqrt(SIMD_CALL(sum_of_squares)(layer_vector(layers, side, k), layers->lengths[side]));
}

typedef struct {
    const matrix_set *set;
    const void *source; /* a Lanczos solver, or the spectra */
    truncation *result;
} vectors_job;

static svdimg_status take_ritz_vectors(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const vectors_job *job = argument;
    size_t c = index % job->set->count;
    const lanczos *solver = job->source;
    return krylov_layers(&solver->bases[c], (layer_side)(index / job->set->count),
                         &job->result->layers[c]);
}

static svdimg_status take_eigenvectors(void *argument, size_t c, void *scratch)
{
    (void)scratch;
    const vectors_job *job = argument;
    const layer_stack *layers = &job->result->layers[c];
    size_t length = short_side(job->set->matrices);
    layers_clear(layers, LEFT);
    layers_clear(layers, RIGHT);
    double *vectors = allocate(layers->rank, length * sizeof *vectors);
    if (!vectors)
        return SVDIMG_OUT_OF_MEMORY;
    svdimg_status status =
        eigen_vectors(&((const spectrum *)job->source)[c].gram, layers->rank, vectors);
    for (size_t k = 0; k < layers->rank && status == SVDIMG_OK; k++) {
        float *vector = layer_vector(layers, short_side_of(layers), k);
        for (size_t i = 0; i < length; i++)
            vector[i] = (float)vectors[k * length + i];
    }
    release(vectors);
    return status;
}

/* |A|^2 less the sum of sigma^2 cancels badly, so measure what the strong layers leave. */
static svdimg_status measure_tails(svdimg_context *context, const lanczos *solver,
                                   truncation *result)
{
    const matrix_set *set = solver->set;
    size_t strong[SVDIMG_MAX_CHANNELS] = {0};
    for (size_t c = 0; c < set->count; c++) {
        const double *sigma = result->sigma[c];
        double tail = (1 - SUM_DOUBT) * solver->bases[c].energy;
        for (size_t k = 0; k < result->rank; k++)
            tail -= sigma[k] * sigma[k];
        tail *= solver->bases[c].rounded.integers ? STRONG_INTEGER_LAYER : STRONG_LAYER;
        while (strong[c] < result->rank && pow(sigma[strong[c]], 2) > tail)
            strong[c]++;
    }
    double measured[SVDIMG_MAX_CHANNELS] = {0};
    if (strong[0] + strong[1] + strong[2] > 0)
        TRY(pass_residual(context, set, result->layers, strong, measured));
    for (size_t c = 0; c < set->count; c++) {
        double *tails = result->tails[c];
        tails[strong[c]] = strong[c] ? measured[c] : solver->bases[c].energy;
        for (size_t k = strong[c]; k < result->rank; k++)
            tails[k + 1] = tails[k] - pow(result->sigma[c][k], 2);
        for (size_t k = strong[c]; k-- > 0;)
            tails[k] = tails[k + 1] + pow(result->sigma[c][k], 2);
        for (size_t k = 1; k <= result->rank; k++)
            if (tails[k] <= ZERO_TAIL * solver->bases[c].energy)
                tails[k] = 0;
    }
    return SVDIMG_OK;
}

/* Lowers the rank to the smallest that meets the goal. */
static void trim(truncation *result, rank_goal goal)
{
    double energy = truncation_tail(result, 0);
    while (!goal.rank && result->rank > 1 &&
           meets(truncation_tail(result, result->rank - 1), energy, goal))
        result->rank--;
    for (size_t c = 0; c < result->count; c++)
        result->layers[c].rank = result->rank;
}

static svdimg_status run_lanczos(svdimg_context *context, lanczos *solver, rank_goal goal,
                                 double tolerance, truncation *result)
{
    const matrix_set *set = solver->set;
    TRY(lanczos_converge(context, solver, goal, tolerance));
    result->rank = 0;
    if (!solver->rank)
        return SVDIMG_OK;
    TRY(create(context, set, solver->rank, result));
    TRY(parallel_for(context, SIDES * set->count, 0, take_ritz_vectors,
                     &(vectors_job){set, solver, result}));
    for (size_t c = 0; c < set->count; c++)
        for (size_t k = 0; k < result->rank; k++)
            result->sigma[c][k] =
                length_of(&result->layers[c], LEFT, k) / length_of(&result->layers[c], RIGHT, k);
    TRY(measure_tails(context, solver, result));
    trim(result, goal);
    double energy = truncation_tail(result, 0), tail = truncation_tail(result, result->rank);
    if (tail <= FAINT_TAIL * energy && !(tail == 0 && goal.accepts_no_tail))
        result->rank = 0;
    double blur = solver->bases[0].blur + solver->bases[1].blur + solver->bases[2].blur;
    if (tail > 0 && blur > BLUR_TOLERANCE * tail)
        result->rank = 0;
    if (!goal.rank && !meets(tail, energy, goal))
        result->rank = 0;
    return SVDIMG_OK;
}

static bool rank_is_in_doubt(const lanczos *solver, rank_goal goal, const truncation *result)
{
    return !goal.rank && result->rank > 1 &&
           meets(truncation_tail(result, result->rank - 1) - 2 * solver->shortfall,
                 truncation_tail(result, 0), goal);
}

/* Leaves the result empty where it can't vouch for one. That is `imprecise` if Lanczos converged.
 */
static svdimg_status try_lanczos(svdimg_context *context, const matrix_set *set, rank_goal goal,
                                 bool as_integers, truncation *result, bool *imprecise)
{
    SCOPED(lanczos_free) lanczos solver = {0};
    TRY(lanczos_start(context, set, as_integers, &solver));
    svdimg_status status =
        run_lanczos(context, &solver, goal, goal.closely ? CLOSE_TOLERANCE : TOLERANCE, result);
    if (status == SVDIMG_OK && !goal.closely && rank_is_in_doubt(&solver, goal, result))
        status = run_lanczos(context, &solver, goal, CLOSE_TOLERANCE, result);
    *imprecise = solver.rank && !result->rank;
    if (status != SVDIMG_OK || !result->rank)
        truncation_free(result);
    return status == SVDIMG_NO_CONVERGENCE ? SVDIMG_OK : status;
}

static size_t rank_for(const spectrum *spectra, size_t count, rank_goal goal)
{
    truncation all = {.count = count, .rank = goal.rank ? goal.rank : spectra->count};
    for (size_t c = 0; c < count; c++)
        all.tails[c] = spectra[c].tails;
    trim(&all, goal);
    return all.rank;
}

static svdimg_status admit_spectra(svdimg_context *context, const matrix_set *set,
                                   const spectrum *spectra, size_t rank)
{
    const matrix_view *shape = set->matrices;
    return context_admit(context, spectra_bytes(context, shape, set->count, spectra, rank) +
                                      layers_bytes(shape->rows, shape->columns, set->count * rank));
}

/* Fills in either the result or, leaving its rank 0, the spectra. */
static svdimg_status solve(svdimg_context *context, const matrix_set *set, rank_goal goal,
                           truncation *result, spectrum *spectra)
{
    bool is_worth_trying = lanczos_suits(set->matrices, goal.rank);
    if (is_worth_trying && suits_integers(set->matrices))
        TRY(try_lanczos(context, set, goal, true, result, &is_worth_trying));
    if (is_worth_trying)
        TRY(try_lanczos(context, set, goal, false, result, &is_worth_trying));
    if (result->rank)
        return SVDIMG_OK;
    TRY(admit_spectra(context, set, NULL, goal.rank));
    matrix_set scaled = *set; /* so that the values are of the scaled entries, as Lanczos's are */
    for (size_t c = 0; c < set->count; c++)
        scaled.matrices[c].unit = 1 / set->scales[c];
    return spectra_of_set(context, &scaled, spectra);
}

static void scale_vector(const layer_stack *layers, layer_side side, size_t k, double factor)
{
    float *vector = layer_vector(layers, side, k);
    for (size_t i = 0; i < layers->lengths[side]; i++)
        vector[i] = (float)(vector[i] * factor);
}

/* Measures the long vectors, which have it so far. */
static void move_sigma_left(const layer_stack *layers, double *sigma)
{
    for (size_t k = 0; k < layers->rank; k++) {
        sigma[k] = length_of(layers, long_side_of(layers), k);
        if (long_side_of(layers) == LEFT)
            continue;
        scale_vector(layers, LEFT, k, sigma[k]);
        scale_vector(layers, RIGHT, k, sigma[k] > 0 ? 1 / sigma[k] : 0);
    }
}

static svdimg_status layers_from_spectra(svdimg_context *context, const matrix_set *set,
                                         const spectrum *spectra, size_t rank, truncation *result)
{
    TRY(admit_spectra(context, set, spectra, rank));
    TRY(create(context, set, rank, result));
    TRY(parallel_for(context, set->count, 0, take_eigenvectors,
                     &(vectors_job){set, spectra, result}));
    for (size_t c = 0; c < set->count; c++) {
        TRY(layers_complete(context, &set->matrices[c], set->scales[c], &result->layers[c]));
        memcpy(result->tails[c], spectra[c].tails, (rank + 1) * sizeof(double));
        move_sigma_left(&result->layers[c], result->sigma[c]);
    }
    return SVDIMG_OK;
}

svdimg_status truncated_svd(svdimg_context *context, const matrix_set *set, rank_goal goal,
                            truncation *result)
{
    *result = (truncation){0};
    USE_BLAS(context);
    /* In a matrix of coarse levels, a tail that looks like none is none. */
    svdimg_entry_type type = set->matrices->type;
    goal.accepts_no_tail = type == SVDIMG_ENTRIES_UINT8 || type == SVDIMG_ENTRIES_INT16;
    spectrum spectra[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = solve(context, set, goal, result, spectra);
    if (status == SVDIMG_OK && !result->rank)
        status =
            layers_from_spectra(context, set, spectra, rank_for(spectra, set->count, goal), result);
    for (size_t c = 0; c < set->count; c++)
        spectrum_free(&spectra[c]);
    if (status != SVDIMG_OK)
        truncation_free(result);
    return status;
}

static svdimg_status factors_from_layers(svdimg_context *context, const truncation *found,
                                         svdimg_factors *factors)
{
    const layer_stack *layers = found->layers;
    TRY(factors_create(context, layers->lengths[LEFT], layers->lengths[RIGHT], found->rank,
                       factors));
    for (size_t k = 0; k < found->rank; k++) {
        for (layer_side side = LEFT; side < SIDES; side++) {
            const float *from = layer_vector(layers, side, k);
            double *to = (side == LEFT ? factors->u : factors->v) + k * layers->lengths[side];
            for (size_t i = 0; i < layers->lengths[side]; i++)
                to[i] = from[i];
        }
        /* Rounding can swap two equal values. */
        factors->sigma[k] = fmin(found->sigma[0][k], k ? factors->sigma[k - 1] : INFINITY);
    }
    factors->error = sqrt(found->tails[0][found->rank]);
    factors_normalise(factors);
    return SVDIMG_OK;
}

static svdimg_status factors_from_spectrum(svdimg_context *context, spectrum *whole, rank_goal goal,
                                           svdimg_factors *factors)
{
    if (whole->tails[rank_for(whole, 1, goal)] < SQUARED_TAIL * whole->tails[0])
        TRY(spectrum_refine(context, whole));
    return spectra_factors(context, whole, 1, rank_for(whole, 1, goal), factors);
}

svdimg_status truncated_factors(svdimg_context *context, const matrix_set *set, rank_goal goal,
                                svdimg_factors *factors)
{
    *factors = (svdimg_factors){0};
    USE_BLAS(context);
    truncation found = {0};
    spectrum whole = {0};
    svdimg_status status = solve(context, set, goal, &found, &whole);
    if (status == SVDIMG_OK)
        status = found.rank ? factors_from_layers(context, &found, factors)
                            : factors_from_spectrum(context, &whole, goal, factors);
    truncation_free(&found);
    spectrum_free(&whole);
    for (size_t k = 0; k < factors->rank; k++)
        factors->sigma[k] /= set->scales[0];
    factors->error /= set->scales[0];
    return status;
}
