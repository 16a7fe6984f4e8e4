/* One decomposition, and the figures that its spectrum gives. */
#include "analysis/analysis.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "image/errors.h"
#include "image/image.h"
#include "linalg/array.h"

#include <math.h>
#include <string.h>

/* The figures are sums of squares, which must neither overflow nor vanish. */
static const double LARGEST_ENTRY = 1e140, SMALLEST_PEAK = 1e-140;

static svdimg_status decompose(svdimg_context *context, svdimg_analysis draft,
                               const matrix_view *matrices, svdimg_analysis **analysis)
{
    svdimg_analysis *made = allocate(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(context);
    *made = draft;
    made->rows = matrices->rows;
    made->columns = matrices->columns;
    made->count = min_size(made->rows, made->columns);
    svdimg_status status =
        matrices->type == SVDIMG_ENTRIES_DOUBLE
            ? spectrum_exactly(context, matrices, made->spectra)
            : spectra_compute(context, matrices, (size_t)made->channels, made->spectra);
    if (status == SVDIMG_OK)
        *analysis = made;
    else
        release(made);
    return status;
}

svdimg_status svdimg_analyze_image(svdimg_context *context, const svdimg_image *image,
                                   svdimg_analysis **analysis)
{
    CALL(context);
    *analysis = NULL;
    TRY(image_check(context, image));
    matrix_view matrices[SVDIMG_MAX_CHANNELS] = {0};
    for (int c = 0; c < image->channels; c++)
        matrices[c] = matrix_of_channel(image, c);
    svdimg_analysis draft = {.channels = image->channels, .source = *image, .range = 1};
    return decompose(context, draft, matrices, analysis);
}

svdimg_status svdimg_analyze_array(svdimg_context *context, const svdimg_array *matrix,
                                   svdimg_analysis **analysis)
{
    CALL(context);
    *analysis = NULL;
    matrix_view view;
    TRY(matrix_of_array(context, matrix, &view));
    entry_range range = matrix_range(&view);
    if (!isfinite(range.low))
        return matrix_refuse_infinite(context, &view);
    double low = range.low, high = range.high;
    double peak = fmax(-low, high);
    if (peak > LARGEST_ENTRY || (peak > 0 && peak < SMALLEST_PEAK))
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "the largest magnitude, %g, lies outside %g to %g; rescale the numbers", peak,
                    SMALLEST_PEAK, LARGEST_ENTRY);
    if (low == high) { /* a constant is drawn against zero */
        high = peak > 0 ? fmax(high, 0) : 1;
        low = fmin(low, 0);
    }
    svdimg_analysis draft = {.channels = 1, .black = low, .range = high - low};
    return decompose(context, draft, &view, analysis);
}

svdimg_status svdimg_analyze_matrix(svdimg_context *context, const double *matrix, size_t rows,
                                    size_t columns, svdimg_analysis **analysis)
{
    svdimg_array array = array_of_doubles(matrix, rows, columns);
    return svdimg_analyze_array(context, &array, analysis);
}

void svdimg_analysis_free(svdimg_analysis *analysis)
{
    for (int c = 0; analysis && c < analysis->channels; c++)
        spectrum_free(&analysis->spectra[c]);
    release(analysis);
}

svdimg_spectrum svdimg_analysis_spectrum(const svdimg_analysis *analysis)
{
    svdimg_spectrum values = {.rows = analysis->rows,
                              .columns = analysis->columns,
                              .channels = analysis->channels,
                              .count = analysis->count};
    for (int c = 0; c < analysis->channels; c++) {
        values.sigma[c] = analysis->spectra[c].sigma;
        values.matrix_rank[c] = analysis->spectra[c].rank;
    }
    return values;
}

svdimg_rank_figures svdimg_analysis_figures(const svdimg_analysis *analysis, size_t rank)
{
    rank = max_size(1, min_size(rank, analysis->count));
    svdimg_rank_figures figures = {.rank = rank};
    double dropped[SVDIMG_MAX_CHANNELS] = {0}, energies[SVDIMG_MAX_CHANNELS] = {0};
    for (int c = 0; c < analysis->channels; c++) {
        const spectrum *channel = &analysis->spectra[c];
        double last = channel->sigma[rank - 1];
        dropped[c] = channel->tails[rank];
        energies[c] = channel->tails[0];
        figures.condition[c] = last > 0 ? channel->sigma[0] / last : INFINITY;
    }
    size_t entries = analysis->rows * analysis->columns;
    figures.errors = errors_from_squares(dropped, energies, analysis->channels, entries);
    if (!analysis_is_picture(analysis))
        figures.errors.psnr = NAN;
    figures.energy = 1 - figures.errors.relative * figures.errors.relative;
    figures.storage_ratio =
        stored_numbers(rank, analysis->rows, analysis->columns) / (double)entries;
    return figures;
}

size_t svdimg_analysis_smallest_rank(const svdimg_analysis *analysis, double error)
{
    size_t rank = 1;
    while (rank < analysis->count &&
           !(svdimg_analysis_figures(analysis, rank).errors.relative < error))
        rank++;
    return rank;
}

svdimg_status svdimg_analysis_factors(svdimg_context *context, const svdimg_analysis *analysis,
                                      size_t rank, svdimg_factors factors[SVDIMG_MAX_CHANNELS])
{
    CALL(context);
    memset(factors, 0, SVDIMG_MAX_CHANNELS * sizeof *factors);
    return spectra_factors(context, analysis->spectra, (size_t)analysis->channels,
                           rank ? min_size(rank, analysis->count) : analysis->count, factors);
}

svdimg_status analysis_check_target(svdimg_context *context, double error)
{
    if (!(error > 0 && error < 1))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the error target must lie between 0 and 1");
    return SVDIMG_OK;
}

svdimg_status analysis_check_factors(svdimg_context *context, const svdimg_analysis *analysis,
                                     const svdimg_factors *factors, size_t rank)
{
    for (int c = 0; c < analysis->channels; c++) {
        if (factors[c].rows != analysis->rows || factors[c].columns != analysis->columns)
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "the factors are of another shape");
        if (rank == 0 || rank > factors[c].rank)
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "the factors hold layers 1 to %zu, not %zu",
                        factors[c].rank, rank);
    }
    return SVDIMG_OK;
}
