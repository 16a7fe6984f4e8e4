#include "linalg/truncated.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernels/squares.h"
#include "linalg/blas.h"
#include "linalg/spectrum.h"

#include <math.h>

/* The promise is 10^-4 of the error, which is 2 * 10^-4 of its square. */
static const double TOLERANCE = 1.2e-4;

/* For a tail so near its limit that the shortfall could decide the rank. */
static const double CLOSE_TOLERANCE = 1e-7;

/* Shares of the energy. Single precision can't vouch for a tail under the first. Under the second,
 * it can't tell one from zero. */
static const double FAINT_TAIL = 5e-6, ZERO_TAIL = 1e-11;

/* A layer this many times the tail has a rounding error that would show in the tail. */
static const double STRONG_LAYER = 10;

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

static void measure_layers(const matrix_set *set, truncation *result)
{
    for (size_t c = 0; c < set->count; c++)
        for (size_t k = 0; k < result->rank; k++)
            result->sigma[c][k] = sqrt(SIMD_CALL(sum_of_squares)(
                layer_vector(&result->layers[c], long_side_of(result->layers), k),
                long_side(set->matrices)));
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
    bool is_long = index < job->set->count;
    const layer_stack *layers = &job->result->layers[c];
    layer_side side = is_long ? long_side_of(layers) : short_side_of(layers);
    krylov_vectors(&((const lanczos *)job->source)->bases[c], is_long, layers->vectors[side]);
    return SVDIMG_OK;
}

static svdimg_status take_eigenvectors(void *argument, size_t c, void *scratch)
{
    (void)scratch;
    const vectors_job *job = argument;
    const layer_stack *layers = &job->result->layers[c];
    size_t length = short_side(job->set->matrices);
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
static svdimg_status measure_tails(svdimg_context *context, const matrix_set *set,
                                   const double *energies, truncation *result)
{
    size_t strong[SVDIMG_MAX_CHANNELS] = {0};
    for (size_t c = 0; c < set->count; c++) {
        const double *sigma = result->sigma[c];
        double tail = (1 - SUM_DOUBT) * energies[c];
        for (size_t k = 0; k < result->rank; k++)
            tail -= sigma[k] * sigma[k];
        while (strong[c] < result->rank && pow(sigma[strong[c]], 2) > STRONG_LAYER * tail)
            strong[c]++;
    }
    double measured[SVDIMG_MAX_CHANNELS];
    TRY(pass_residual(context, set, result->layers, strong, measured));
    for (size_t c = 0; c < set->count; c++) {
        double *tails = result->tails[c];
        tails[strong[c]] = measured[c];
        for (size_t k = strong[c]; k < result->rank; k++)
            tails[k + 1] = tails[k] - pow(result->sigma[c][k], 2);
        for (size_t k = strong[c]; k-- > 0;)
            tails[k] = tails[k + 1] + pow(result->sigma[c][k], 2);
        for (size_t k = 1; k <= result->rank; k++)
            if (tails[k] <= ZERO_TAIL * energies[c])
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
    measure_layers(set, result);
    TRY(measure_tails(context, set, solver->energies, result));
    trim(result, goal);
    double energy = truncation_tail(result, 0), tail = truncation_tail(result, result->rank);
    /* Rounding to coarse levels leaves a tail well above ZERO_TAIL, or none. Fine ones need not. */
    bool coarse =
        set->matrices->type == SVDIMG_ENTRIES_UINT8 || set->matrices->type == SVDIMG_ENTRIES_INT16;
    if (tail < FAINT_TAIL * energy && !(tail == 0 && coarse))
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

svdimg_status truncated_by_lanczos(svdimg_context *context, const matrix_set *set, rank_goal goal,
                                   truncation *result)
{
    *result = (truncation){0};
    USE_BLAS(context);
    if (!lanczos_suits(set->matrices, goal.rank))
        return SVDIMG_OK;
    lanczos solver;
    svdimg_status status = lanczos_start(context, set, &solver);
    if (status == SVDIMG_OK)
        status = run_lanczos(context, &solver, goal, TOLERANCE, result);
    if (status == SVDIMG_OK && rank_is_in_doubt(&solver, goal, result))
        status = run_lanczos(context, &solver, goal, CLOSE_TOLERANCE, result);
    lanczos_free(&solver);
    if (status != SVDIMG_OK || !result->rank)
        truncation_free(result);
    return status == SVDIMG_NO_CONVERGENCE ? SVDIMG_OK : status;
}

static svdimg_status admit_spectra(svdimg_context *context, const matrix_set *set,
                                   const spectrum *spectra, size_t rank)
{
    const matrix_view *shape = set->matrices;
    return context_admit(context, spectra_bytes(context, shape, set->count, spectra, rank) +
                                      layers_bytes(shape->rows, shape->columns, set->count * rank));
}

static svdimg_status from_spectra(svdimg_context *context, const matrix_set *set,
                                  const spectrum *spectra, rank_goal goal, truncation *result)
{
    USE_BLAS(context);
    truncation all = {.count = set->count, .rank = goal.rank ? goal.rank : spectra->count};
    for (size_t c = 0; c < set->count; c++)
        all.tails[c] = spectra[c].tails;
    trim(&all, goal);
    TRY(admit_spectra(context, set, spectra, all.rank));
    TRY(create(context, set, all.rank, result));
    TRY(parallel_for(context, set->count, 0, take_eigenvectors,
                     &(vectors_job){set, spectra, result}));
    TRY(pass_project(context, set, result->layers));
    measure_layers(set, result);
    for (size_t c = 0; c < set->count; c++)
        memcpy(result->tails[c], spectra[c].tails, (all.rank + 1) * sizeof(double));
    return SVDIMG_OK;
}

svdimg_status truncated_svd(svdimg_context *context, const matrix_set *set, rank_goal goal,
                            truncation *result)
{
    TRY(truncated_by_lanczos(context, set, goal, result));
    if (result->rank)
        return SVDIMG_OK;
    TRY(admit_spectra(context, set, NULL, goal.rank));
    spectrum spectra[SVDIMG_MAX_CHANNELS];
    TRY(spectra_compute(context, set->matrices, set->count, spectra));
    svdimg_status status = from_spectra(context, set, spectra, goal, result);
    for (size_t c = 0; c < set->count; c++)
        spectrum_free(&spectra[c]);
    if (status != SVDIMG_OK)
        truncation_free(result);
    return status;
}
