#include "stack/weights_quantiser.h"

#include "base/context.h"
#include "entropy/grid_quantiser.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"

#include <cblas.h>

/* The worth of a bit, in squared steps. */
static const float LAMBDA = 0.3f;

/* Finer steps would overflow. */
static const double FINEST_STEP = 0x1p-22;

/* An error in a weight counts in each pixel of its eigenpicture. Only the part that the other
 * eigenpictures can't make up for is lost, so the fewer that are left out, the coarser the step. */
static double step_for(double energy, size_t rank, size_t bands, double step)
{
    double lost = 1 - 0.9 * (double)rank / (double)bands;
    return fmax(step / sqrt(energy * lost), FINEST_STEP);
}

static void lay_out_row(const float *row, const group_header *header, size_t bands, float *to)
{
    for (size_t band = 0; band < bands; band++)
        to[stored_column(band, header->frames, bands)] = row[band];
}

svdimg_status quantise_weights(const stack_values *values, const group_axes *group, double step,
                               group_header *header, group_weights *weights)
{
    size_t bands = group->list.bands, rank = header->rank, stride = padded_stride(bands);
    TRY(weights_create(values->context, bands, rank, weights));
    size_t entries = (1 + rank) * stride;
    SCOPED_BLOCK float *plain = allocate_zeroed(2 * entries + stride, sizeof *plain);
    SCOPED_BLOCK void *scratch = allocate(CARVED_BYTES(grid_quantiser_start, weights->grid), 1);
    if (!plain || !scratch)
        return FAIL_MEMORY(values->context);
    grid_quantiser work = grid_quantiser_start(CARVER(scratch), weights->grid);
    float *smooth = plain + entries;
    double saved = 0;
    for (size_t row = 0; row <= rank; row++) {
        double energy =
            row ? group->list.pictures[row - 1].energy : (double)frame_pixels(values->stack);
        /* Coarser axes would be far from orthogonal. */
        double coarsest = row ? 0.25 / sqrt((double)bands) : 1;
        header->step_codes[row] =
            geometric_code(fmin(step_for(energy, rank, bands, step), coarsest), WEIGHT_STEP_BITS,
                           WEIGHT_STEP_LIMIT);
        work.scales[row] = 1 / geometric_value(header->step_codes[row], WEIGHT_STEP_BITS);
        lay_out_row(row ? group->axes + (row - 1) * bands : group->offsets, header, bands,
                    plain + row * stride);
        memcpy(smooth + row * stride, plain + row * stride, bands * sizeof *smooth);
        SIMD_CALL(wavelet_forward)(smooth + row * stride, bands, smooth + entries);
        saved += SIMD_CALL(guess_cost)(plain + row * stride, work.scales[row], bands, LAMBDA) -
                 SIMD_CALL(guess_cost)(smooth + row * stride, work.scales[row], bands, LAMBDA);
    }
    header->is_smooth = saved > 0;
    quantise_grid(&work, header->is_smooth ? smooth : plain, LAMBDA);
    return weights_decode(values->context, header, weights);
}

/* Solves (W W^T) S = W by elimination. The rows of W are nearly orthonormal, so it needs no pivots,
 * and the small ridge only guards against a row that was quantised to nothing. */
svdimg_status invert_weights(svdimg_context *context, const group_weights *weights, float *shares)
{
    size_t rank = weights->grid.rows - 1, bands = weights->grid.columns;
    size_t stride = padded_stride(bands), length = rank + bands;
    SCOPED_BLOCK double *system = allocate(rank * length, sizeof *system);
    if (!system)
        return FAIL_MEMORY(context);
    for (size_t k = 0; k < rank; k++)
        for (size_t band = 0; band < bands; band++)
            system[k * length + rank + band] = weights->decoded[(1 + k) * stride + band];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)rank, (int)rank, (int)bands, 1,
                system + rank, (int)length, system + rank, (int)length, 0, system, (int)length);
    for (size_t k = 0; k < rank; k++) {
        double *pivot = system + k * length + k;
        cblas_dscal((int)(length - k), 1 / (fabs(*pivot) + 1e-9), pivot, 1);
        for (size_t other = 0; other < rank; other++)
            if (other != k)
                cblas_daxpy((int)(length - k), -system[other * length + k], pivot, 1,
                            system + other * length + k, 1);
    }
    for (size_t k = 0; k < rank; k++)
        for (size_t band = 0; band < bands; band++)
            shares[k * stride + band] = (float)system[k * length + rank + band];
    return SVDIMG_OK;
}
