#include "stack/estimate.h"

#include "base/context.h"
#include "kernels/squares.h"
#include "linalg/eigen.h"

#include <cblas.h>

/* Bin i has the variances from 2^(i + LEAST_OCTAVE) on. */
enum { LEAST_OCTAVE = -52 };

/* Fits to real stacks: what a group and an eigenpicture take before any coefficient, the bytes for
 * a bit of the model's, and the error of a large coefficient, in squared steps. */
static const double GROUP_BITS = 800, PICTURE_BITS = 100, BYTES_PER_BIT = 0.15, FULL_ERROR = 0.33;

/* The lowest frequencies hold most of the energy and few of the bits, so they count for less. */
static const float FIRST_RING_SHARE = 0.1f;

double describe_picture(probe_rows planes, size_t row, eigenpicture *picture)
{
    double counts[VARIANCE_BINS] = {0}, squares[VARIANCE_BINS] = {0}, energy = 0;
    for (size_t ring = 0; ring < RINGS; ring++) {
        float variances[MOST_PATCHES];
        double count = planes.weight * (double)(RING_STARTS[ring + 1] - RING_STARTS[ring]);
        ring_variances(planes, row, ring, variances);
        for (size_t i = 0; i < planes.patches; i++) {
            int octave = variances[i] > 0 ? ilogbf(variances[i]) - LEAST_OCTAVE : 0;
            size_t bin = octave > 0 ? min_size((size_t)octave, VARIANCE_BINS - 1) : 0;
            counts[bin] += count;
            squares[bin] += count * variances[i];
        }
    }
    for (size_t bin = 0; bin < VARIANCE_BINS; bin++) {
        picture->bins[bin].count = (float)counts[bin];
        picture->bins[bin].variance = counts[bin] > 0 ? (float)(squares[bin] / counts[bin]) : 0;
        energy += squares[bin];
    }
    return energy;
}

void picture_list_free(picture_list *list)
{
    release(list->pictures);
    *list = (picture_list){0};
}

/* By reverse water-filling: a ring takes half a bit for each doubling above the water level. */
group_estimate estimate_pictures(picture_list list, double step)
{
    double unit = step * step, water = WATER_LEVEL, worth = 2 * M_LN2 * water;
    double bits = GROUP_BITS, error = list.rest / unit;
    for (size_t k = 0; k < list.count; k++)
        error += list.pictures[k].energy / unit;
    double cost = error + worth * bits;
    group_estimate best = {0, bits / 8, error * unit, cost};
    for (size_t k = 0; k < list.count; k++) {
        const eigenpicture *picture = &list.pictures[k];
        double each_weight = log2(1 + picture->energy / unit / (double)list.bands) / 2;
        double added = PICTURE_BITS + (double)list.bands * each_weight;
        double removed = picture->unseen / unit / 2;
        for (size_t i = 0; i < VARIANCE_BINS; i++) {
            double count = picture->bins[i].count, variance = picture->bins[i].variance / unit;
            added += variance > water ? count * log2(variance / water) / 2 : 0;
            removed += count * fmax(variance - water, 0);
            error += count * variance * FULL_ERROR / hypot(variance, FULL_ERROR);
        }
        bits += added;
        cost += worth * added - removed;
        error -= picture->energy / unit;
        if (cost < best.cost || list.is_fixed)
            best = (group_estimate){k + 1, BYTES_PER_BIT * bits, fmax(error, 0) * unit, cost};
    }
    return best;
}

picture_list first_pictures(picture_list list, size_t rank)
{
    for (; list.count > rank; list.count--)
        list.rest += list.pictures[list.count - 1].energy;
    list.is_fixed = true;
    return list;
}

svdimg_status pictures_of_probes(probe_rows probes, size_t most, picture_list *list)
{
    size_t bands = probes.rows, columns = probe_columns(probes);
    size_t count = min_size(bands, most);
    SCOPED(eigen_free) eigen_problem problem = {0};
    SCOPED(probes_free) probe_rows planes = {0};
    SCOPED_BLOCK float *floats = allocate_zeroed(bands * bands, sizeof *floats);
    SCOPED_BLOCK double *vectors = allocate(count * bands, sizeof *vectors);
    *list = (picture_list){allocate_zeroed(count, sizeof(eigenpicture)), count, .bands = bands};
    if (!floats || !vectors || !list->pictures)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(eigen_create(&problem, bands));
    size_t skipped = RING_STARTS[1] * probes.patches;
    cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)bands, (int)(columns - skipped), 1,
                probes.values + skipped, (int)columns, 0, floats, (int)bands);
    cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)bands, (int)skipped, FIRST_RING_SHARE,
                probes.values, (int)columns, 1, floats, (int)bands);
    for (size_t i = 0; i < bands * bands; i++)
        problem.matrix[i] = floats[i];
    TRY(eigen_values(&problem));
    TRY(eigen_vectors(&problem, count, vectors));
    for (size_t i = 0; i < count * bands; i++)
        floats[i] = (float)vectors[i];
    TRY(probes_project(probes, floats, count, &planes));
    double rest = probes.weight * SIMD_CALL(sum_of_squares)(probes.values, bands * columns);
    for (size_t k = 0; k < count; k++)
        rest -= list->pictures[k].energy = describe_picture(planes, k, &list->pictures[k]);
    list->rest = count < bands ? fmax(rest, 0) : 0;
    return SVDIMG_OK;
}
