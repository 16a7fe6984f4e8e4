#include "stack/axes.h"

#include "base/context.h"
#include "image/planes.h"
#include "linalg/eigen.h"
#include "stack/covariance.h"
#include "stack/turning.h"

#include <cblas.h>

/* Work on a turn grows with the square of this. */
enum { MOST_TURNED = 64 };

/* As a share of the largest: an energy under this is mere rounding. */
static const double RESOLVED = 1e-6;

void group_axes_free(group_axes *group)
{
    release(group->offsets);
    release(group->axes);
    picture_list_free(&group->list);
    *group = (group_axes){0};
}

static svdimg_status probe_pictures(probe_rows probes, size_t count, group_axes *group)
{
    SCOPED(probes_free) probe_rows planes = {0};
    TRY(probes_project(probes, group->axes, count, &planes));
    for (size_t k = 0; k < count; k++) {
        eigenpicture *picture = &group->list.pictures[k];
        double seen = describe_picture(planes, k, picture);
        if (!group->list.is_fixed && picture->energy < RESOLVED * group->list.pictures[0].energy)
            picture->energy = seen;
        picture->unseen = fmax(picture->energy - 2 * seen, 0);
    }
    return SVDIMG_OK;
}

static svdimg_status keep_axes(const eigen_problem *problem, size_t count, group_axes *group)
{
    size_t bands = group->list.bands;
    SCOPED_BLOCK double *vectors = allocate(count * bands, sizeof *vectors);
    group->list.count = count;
    group->axes = allocate(count * bands, sizeof *group->axes);
    group->list.pictures = allocate_zeroed(count, sizeof *group->list.pictures);
    if (!vectors || !group->axes || !group->list.pictures)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(eigen_vectors(problem, count, vectors));
    for (size_t i = 0; i < count * bands; i++)
        group->axes[i] = (float)vectors[i];
    for (size_t k = 0; k < bands; k++)
        *(k < count ? &group->list.pictures[k].energy : &group->list.rest) += problem->values[k];
    return SVDIMG_OK;
}

/* The energy decides which axes to keep. Among those, the bits decide how they lie. */
static svdimg_status turn_kept_axes(probe_rows probes, double step, group_axes *group)
{
    size_t rank = min_size(estimate_pictures(group->list, step).rank, MOST_TURNED),
           bands = group->list.bands;
    if (rank < 2)
        return SVDIMG_OK;
    SCOPED(probes_free) probe_rows planes = {0};
    SCOPED_BLOCK float *turn = allocate(rank * rank, sizeof *turn);
    SCOPED_BLOCK float *before = allocate(rank * bands, sizeof *before);
    if (!turn || !before)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(probes_project(probes, group->axes, rank, &planes));
    TRY(find_turn(planes, step, turn));
    memcpy(before, group->axes, rank * bands * sizeof *before);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rank, (int)bands, (int)rank, 1,
                turn, (int)rank, before, (int)bands, 0, group->axes, (int)bands);
    double energies[MOST_TURNED] = {0};
    for (size_t i = 0; i < rank * rank; i++)
        energies[i / rank] += (double)turn[i] * turn[i] * group->list.pictures[i % rank].energy;
    for (size_t k = 0; k < rank; k++)
        group->list.pictures[k].energy = energies[k];
    return probe_pictures(probes, rank, group);
}

/* Finds the energies, about each band's mean or about samples of 0. */
static svdimg_status decompose(const stack_values *values, group_axes *group,
                               eigen_problem *problem)
{
    size_t first = group->first * frame_bands(values->stack), bands = group->list.bands;
    if (!(group->offsets = allocate(bands, sizeof *group->offsets)))
        return FAIL_MEMORY(values->context);
    for (size_t i = 0; i < bands; i++) {
        const band_scale *band = &values->bands[first + i];
        group->offsets[i] = group->list.is_fixed ? (float)(-band->low * band->scale) : band->mean;
    }
    TRY(explained(values->context, eigen_create(problem, bands)));
    TRY(band_products(values, first, bands, group->offsets, group->list.is_fixed, problem->matrix));
    return explained(values->context, eigen_values(problem));
}

static svdimg_status describe(const stack_values *values, const eigen_problem *problem,
                              size_t count, double step, group_axes *group)
{
    SCOPED(probes_free) probe_rows probes = {0};
    TRY(keep_axes(problem, count, group));
    TRY(probes_take(values, group->first * frame_bands(values->stack), group->list.bands, &probes));
    TRY(probe_pictures(probes, count, group));
    return group->list.is_fixed ? SVDIMG_OK : turn_kept_axes(probes, step, group);
}

svdimg_status fit_axes_for_step(const stack_values *values, double step, group_axes *group)
{
    SCOPED(eigen_free) eigen_problem problem = {0};
    TRY(decompose(values, group, &problem));
    size_t count = min_size(group->list.bands, most_pictures(values->stack));
    return explained(values->context, describe(values, &problem, count, step, group));
}

svdimg_status fit_axes_for_rank(const stack_values *values, size_t rank, double share,
                                group_axes *group)
{
    SCOPED(eigen_free) eigen_problem problem = {0};
    group->list.is_fixed = true;
    TRY(decompose(values, group, &problem));
    if (!rank) {
        size_t most = min_size(group->list.bands, frame_pixels(values->stack));
        double total = cblas_dasum((int)group->list.bands, problem.values, 1), kept = 0;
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
