#include "linalg/gram.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <cblas.h>

/* 256 products of 8-bit samples add up to less than 2^24, so single precision holds them exactly,
 * at twice the speed of double. */
enum { STRIP = 256 };

/* A Gram matrix of one panel is shared out along the long side instead. */
enum { MAX_GROUPS = 4 };

typedef struct {
    const matrix_view *matrices;
    const double *scales;
    double *const *grams;
    size_t count, panel_rows, panels;
    size_t groups; /* along the long side; the first adds into the result */
    double *spare; /* where the others do */
} gram_job;

/* The means of a wide matrix of bytes are taken off afterwards, by centre(). */
static bool is_summed_as_bytes(const matrix_view *matrix)
{
    return entry_bytes(matrix->type) == 1 && !matrix->divisors &&
           (!matrix->means || is_wide(matrix));
}

/* Turns A A^T into that of the centred matrix. For integers, all is exact until the division. */
static svdimg_status centre(svdimg_context *context, double *gram, size_t size)
{
    double n = (double)size, total = 0, *sums = allocate_zeroed(size, sizeof *sums);
    if (!sums)
        return FAIL_MEMORY(context);
    for (size_t i = 0; i < size; i++) {
        sums[i] += gram[i * size + i];
        for (size_t j = i + 1; j < size; j++) {
            sums[i] += gram[i * size + j];
            sums[j] += gram[i * size + j];
        }
        total += sums[i];
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = i; j < size; j++)
            gram[i * size + j] =
                (n * (n * gram[i * size + j] - sums[i] - sums[j]) + total) / (n * n);
    release(sums);
    return SVDIMG_OK;
}

/* One panel of rows, from its diagonal on: a triangle, and a rectangle to the right of it. */
static svdimg_status fill_panel(void *argument, size_t index, void *scratch)
{
    const gram_job *job = argument;
    size_t c = index % job->count, top = index / job->count % job->panels * job->panel_rows;
    size_t group = index / job->count / job->panels;
    matrix_view plain = job->matrices[c];
    const matrix_view *matrix = &plain;
    bool as_bytes = is_summed_as_bytes(matrix);
    plain.means = as_bytes ? NULL : plain.means;
    size_t n = short_side(matrix), width = n - top, height = min_size(job->panel_rows, width);
    double *gram = group ? job->spare + ((group - 1) * job->count + c) * n * n : job->grams[c];
    double *panel = gram + top * n + top;
    for (size_t i = 0; i < height; i++)
        memset(panel + i * n, 0, width * sizeof *panel);

    bool wide = is_wide(matrix);
    CBLAS_TRANSPOSE first = wide ? CblasNoTrans : CblasTrans;
    CBLAS_TRANSPOSE second = wide ? CblasTrans : CblasNoTrans;
    int h = (int)height, w = (int)width;
    for (size_t start = group * STRIP; start < long_side(matrix); start += job->groups * STRIP) {
        size_t length = min_size(STRIP, long_side(matrix) - start);
        matrix_block block = tall_strip(matrix, start, length, top);
        size_t beyond = wide ? height * length : height;
        int depth = (int)length, stride = (int)block.columns;
        if (as_bytes) {
            float *strip = scratch, *sums = strip + STRIP * width;
            SIMD_CALL(read_floats)(matrix, block, 1, strip, block.columns);
            cblas_ssyrk(CblasRowMajor, CblasUpper, first, h, depth, 1, strip, stride, 0, sums, w);
            cblas_sgemm(CblasRowMajor, first, second, h, w - h, depth, 1, strip, stride,
                        strip + beyond, stride, 0, sums + height, w);
            for (size_t i = 0; i < height; i++)
                SIMD_CALL(add_to_doubles)(sums + i * width + i, width - i, panel + i * n + i);
        } else {
            double *strip = scratch;
            SIMD_CALL(read_doubles)(matrix, block, job->scales[c], strip, block.columns);
            cblas_dsyrk(CblasRowMajor, CblasUpper, first, h, depth, 1, strip, stride, 1, panel,
                        (int)n);
            cblas_dgemm(CblasRowMajor, first, second, h, w - h, depth, 1, strip, stride,
                        strip + beyond, stride, 1, panel + height, (int)n);
        }
    }
    return SVDIMG_OK;
}

svdimg_status gram_matrices(svdimg_context *context, const matrix_view *matrices,
                            const double *scales, size_t count, double *const *grams)
{
    size_t n = short_side(matrices);
    size_t panel_rows = n > STRIP && n <= 4 * (size_t)STRIP ? STRIP / 2 : STRIP,
           panels = divide_up(n, panel_rows);
    size_t groups = panels > 1 ? 1 : min_size(divide_up(long_side(matrices), STRIP), MAX_GROUPS);
    gram_job job = {
        matrices,   scales, grams,  count,
        panel_rows, panels, groups, allocate_zeroed((groups - 1) * count * n, n * sizeof(double))};
    if (!job.spare)
        return FAIL_MEMORY(context);
    svdimg_status status = parallel_for(context, count * panels * groups,
                                        STRIP * n * sizeof(double), fill_panel, &job);
    for (size_t i = 0; i < (groups - 1) * count; i++)
        for (size_t row = 0; row < n; row++)
            cblas_daxpy((int)(n - row), 1, job.spare + (i * n + row) * n + row, 1,
                        grams[i % count] + row * n + row, 1);
    release(job.spare);
    for (size_t c = 0; c < count && status == SVDIMG_OK; c++)
        if (matrices[c].means && is_summed_as_bytes(&matrices[c]))
            status = centre(context, grams[c], n);
    return status;
}
