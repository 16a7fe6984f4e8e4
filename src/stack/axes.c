#include "stack/axes.h"

#include "base/context.h"
#include "image/planes.h"
#include "linalg/eigen.h"
#include "stack/covariance.h"
#include "stack/probes.h"

#include <cblas.h>

/* Bin i has the squares from 2^(i + LEAST_OCTAVE) on. */
enum { LEAST_OCTAVE = -48 };

/* As a share of the largest: an energy under this is mere rounding. */
static const double RESOLVED = 1e-6;

void group_axes_free(group_axes *group)
{
    release(group->offsets);
    release(group->axes);
    release(group->pictures);
    *group = (group_axes){0};
}

/* ---- Estimates ---- */

/* In squared steps: the cost of a coefficient with this square, and the error in that cost. */
static double coefficient_cost(double square)
{
    double price = 1.8 * BIT_WORTH;
    return fmin(square, price * log2(1 + square / price));
}

static double coefficient_error(double square)
{
    double most = 0.33;
    return square * most / sqrt(square * square + most * most);
}

group_estimate estimate_group(const group_axes *group, double step)
{
    double unit = step * step, gain = 0, best_gain = 0, bits = 0, error = group->rest;
    for (size_t k = 0; k < group->count; k++)
        error += group->pictures[k].energy;
    group_estimate best = {.squared_error = error};
    for (size_t k = 0; k < group->count; k++) {
        const eigenpicture *picture = &group->pictures[k];
        double seen = 0, cost = 0, left = 0;
        for (size_t i = 0; i < SIZE_BINS; i++) {
            double count = picture->bins[i].count, square = picture->bins[i].square / unit;
            seen += count * square;
            cost += count > 0 ? count * coefficient_cost(square) : 0;
            left += count * coefficient_error(square);
        }
        double weights = weights_cost(picture->energy, group->bands, step);
        gain += 1 * (seen - cost + picture->unseen / unit / 2) - weights;
        bits += (cost - left + weights) / BIT_WORTH;
        error += left * unit - picture->energy;
        if (gain > best_gain || group->is_fixed) {
            best_gain = gain;
            best = (group_estimate){k + 1, bits / 8, fmax(error, 0)};
        }
    }
    return best;
}

/* Returns the energy that the probes suggest. */
static double sort_into_bins(probe_rows planes, size_t row, eigenpicture *picture)
{
    const float *values = planes.values + row * planes.columns;
    double counts[SIZE_BINS] = {0}, squares[SIZE_BINS] = {0}, energy = 0;
    for (size_t i = 0; i < planes.columns; i++) {
        float square = values[i] * values[i];
        int32_t pattern;
        memcpy(&pattern, &square, sizeof pattern);
        int32_t octave = (pattern >> 23) - 127 - LEAST_OCTAVE;
        size_t bin = octave > 0 ? min_size((size_t)octave, SIZE_BINS - 1) : 0;
        counts[bin]++;
        squares[bin] += square;
    }
    for (size_t bin = 0; bin < SIZE_BINS; bin++) {
        picture->bins[bin].count = (float)(counts[bin] * planes.weight);
        picture->bins[bin].square = (float)(squares[bin] / fmax(counts[bin], 1));
        energy += squares[bin] * planes.weight;
    }
    return energy;
}

static svdimg_status probe_pictures(probe_rows probes, size_t count, group_axes *group)
{
    SCOPED(probes_free) probe_rows planes = {0};
    TRY(probes_project(probes, group->axes, count, &planes));
    for (size_t k = 0; k < count; k++) {
        eigenpicture *picture = &group->pictures[k];
        double seen = sort_into_bins(planes, k, picture);
        if (!group->is_fixed && picture->energy < RESOLVED * group->pictures[0].energy)
            picture->energy = seen;
        picture->unseen = fmax(picture->energy - 2 * seen, 0);
    }
    return SVDIMG_OK;
}

/* ---- Fitting ---- */

static svdimg_status keep_axes(const eigen_problem *problem, size_t count, group_axes *group)
{
    size_t bands = group->bands;
    SCOPED_BLOCK double *vectors = allocate(count * bands, sizeof *vectors);
    group->count = count;
    group->axes = allocate(count * bands, sizeof *group->axes);
    group->pictures = allocate_zeroed(count, sizeof *group->pictures);
    if (!vectors || !group->axes || !group->pictures)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(eigen_vectors(problem, count, vectors));
    for (size_t i = 0; i < count * bands; i++)
        group->axes[i] = (float)vectors[i];
    for (size_t k = 0; k < bands; k++)
        *(k < count ? &group->pictures[k].energy : &group->rest) += problem->values[k];
    return SVDIMG_OK;
}

/* The energy decides which axes to keep. Among those, the bits decide how they lie. */
static svdimg_status turn_kept_axes(probe_rows probes, double step, group_axes *group)
{
    size_t rank = (size_t)((double)estimate_group(group, step).rank * 1), bands = group->bands;
    rank = min_size(rank, group->count);
    if (rank < 2)
        return SVDIMG_OK;
    SCOPED(probes_free) probe_rows planes = {0};
    SCOPED_BLOCK float *turn = allocate(rank * rank, sizeof *turn);
    SCOPED_BLOCK float *before = allocate(rank * bands, sizeof *before);
    if (!turn || !before)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(probes_project(probes, group->axes, rank, &planes));
    TRY(probes_axes(planes, step, rank, turn));
    memcpy(before, group->axes, rank * bands * sizeof *before);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rank, (int)bands, (int)rank, 1,
                turn, (int)rank, before, (int)bands, 0, group->axes, (int)bands);
    double energies[MAX_PLANES] = {0};
    for (size_t i = 0; i < rank * rank; i++)
        energies[i / rank] += (double)turn[i] * turn[i] * group->pictures[i % rank].energy;
    for (size_t k = 0; k < rank; k++)
        group->pictures[k].energy = energies[k];
    return probe_pictures(probes, rank, group);
}

static svdimg_status explained(svdimg_context *context, svdimg_status status)
{
    if (status == SVDIMG_OUT_OF_MEMORY)
        return FAIL_MEMORY(context);
    return status == SVDIMG_OK ? status : FAIL(context, status, "the SVD did not converge");
}

/* Finds the energies, about each band's mean or about samples of 0. */
static svdimg_status decompose(const stack_values *values, group_axes *group,
                               eigen_problem *problem)
{
    size_t first = group->first * frame_bands(values->stack), bands = group->bands;
    if (!(group->offsets = allocate(bands, sizeof *group->offsets)))
        return FAIL_MEMORY(values->context);
    for (size_t i = 0; i < bands; i++) {
        const band_scale *band = &values->bands[first + i];
        group->offsets[i] = group->is_fixed ? (float)(-band->low * band->scale) : band->mean;
    }
    TRY(explained(values->context, eigen_create(problem, bands)));
    TRY(band_products(values, first, bands, group->offsets, group->is_fixed, problem->matrix));
    return explained(values->context, eigen_values(problem));
}

static svdimg_status describe(const stack_values *values, const eigen_problem *problem,
                              size_t count, double step, group_axes *group)
{
    SCOPED(probes_free) probe_rows probes = {0};
    TRY(keep_axes(problem, count, group));
    TRY(probes_take(values, group->first * frame_bands(values->stack), group->bands, &probes));
    TRY(probe_pictures(probes, count, group));
    return group->is_fixed ? SVDIMG_OK : turn_kept_axes(probes, step, group);
}

svdimg_status fit_axes_for_step(const stack_values *values, double step, group_axes *group)
{
    SCOPED(eigen_free) eigen_problem problem = {0};
    TRY(decompose(values, group, &problem));
    size_t count = min_size(min_size(group->bands, MAX_PLANES), frame_pixels(values->stack));
    return explained(values->context, describe(values, &problem, count, step, group));
}

svdimg_status fit_axes_for_rank(const stack_values *values, size_t rank, double share,
                                group_axes *group)
{
    SCOPED(eigen_free) eigen_problem problem = {0};
    group->is_fixed = true;
    TRY(decompose(values, group, &problem));
    if (!rank) {
        size_t most = min_size(group->bands, frame_pixels(values->stack));
        double total = cblas_dasum((int)group->bands, problem.values, 1), kept = 0;
        do
            kept += problem.values[rank++];
        while (rank < most && kept < share * total * (1 - 1e-14));
    }
    if (rank > MAX_PLANES)
        return FAIL(values->context, SVDIMG_OVER_LIMIT,
                    "that takes %zu eigenpictures, past the limit of %d; ask for an error instead",
                    rank, MAX_PLANES);
    return explained(values->context, describe(values, &problem, rank, 0, group));
}
