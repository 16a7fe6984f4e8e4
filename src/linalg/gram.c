#include "linalg/gram.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scoped.h"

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
    eigen_problem *const *problems;
    task_chains chains; /* for each matrix: its panels, then their sum, then its values */
} gram_job;

/* The means of a wide matrix of bytes are taken off afterwards, by centre(). */
static bool is_summed_as_bytes(const matrix_view *matrix)
{
    return entry_bytes(matrix->type) == 1 && !matrix->divisors &&
           (!matrix->means || is_wide(matrix));
}

/* Turns A A^T into that of the centred matrix. For integers, all is exact until the division. */
static void centre(double *gram, size_t size, double *sums)
{
    double n = (double)size, total = 0;
    memset(sums, 0, size * sizeof *sums);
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
}

/* One panel of rows, from its diagonal on: a triangle, and a rectangle to the right of it. */
static void fill_panel(const gram_job *job, size_t c, size_t index, void *scratch)
{
    size_t top = index % job->panels * job->panel_rows, group = index / job->panels;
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
}

static void complete(const gram_job *job, size_t c, void *scratch)
{
    size_t n = short_side(job->matrices);
    for (size_t i = c; i < (job->groups - 1) * job->count; i += job->count)
        for (size_t row = 0; row < n; row++)
            for (size_t at = row * n + row; at < (row + 1) * n; at++)
                job->grams[c][at] += job->spare[i * n * n + at];
    if (job->matrices[c].means && is_summed_as_bytes(&job->matrices[c]))
        centre(job->grams[c], n, scratch);
    if (job->problems)
        eigen_reduce(job->problems[c]);
}

/* A reduction is one long task, and three of them share out badly between two threads. So the first
 * starts as soon as it can, and the other matrices' panels are filled beside it. */
static svdimg_status run_step(void *argument, size_t index, void *scratch)
{
    gram_job *job = argument;
    size_t each = job->panels * job->groups, all = job->count * each;
    if (index <= all && index != each) {
        size_t panel = index - (index > each);
        fill_panel(job, panel / each, panel % each, scratch);
        return chain_advance(&job->chains, panel / each, SVDIMG_OK);
    }
    size_t step = index == each ? 0 : index - all, c = step % job->count;
    if (!chain_await(&job->chains, c, each + step / job->count))
        return SVDIMG_OK;
    if (step >= job->count)
        return eigen_values(job->problems[c]);
    complete(job, c, scratch);
    return chain_advance(&job->chains, c, SVDIMG_OK);
}

svdimg_status gram_matrices(svdimg_context *context, const matrix_view *matrices,
                            const double *scales, size_t count, double *const *grams)
{
    return gram_eigenvalues(context, matrices, scales, count, grams, NULL);
}

static gram_job plan_job(const matrix_view *matrices, size_t count)
{
    size_t n = short_side(matrices), strips = divide_up(long_side(matrices), STRIP);
    gram_job job = {matrices, .count = count};
    job.panel_rows = n > STRIP && n <= 4 * (size_t)STRIP ? STRIP / 2 : STRIP;
    job.panels = divide_up(n, job.panel_rows);
    job.groups = job.panels > 1 ? 1 : min_size(strips, MAX_GROUPS);
    return job;
}

size_t gram_working_vectors(const svdimg_context *context, const matrix_view *matrices,
                            size_t count)
{
    gram_job job = plan_job(matrices, count);
    size_t tasks = count * (job.panels * job.groups + 2);
    return (job.groups - 1) * count * short_side(matrices) +
           min_size((size_t)context->settings.threads, tasks) * STRIP;
}

svdimg_status gram_eigenvalues(svdimg_context *context, const matrix_view *matrices,
                               const double *scales, size_t count, double *const *grams,
                               eigen_problem *const *problems)
{
    size_t n = short_side(matrices);
    gram_job job = plan_job(matrices, count);
    job.scales = scales;
    job.grams = grams;
    job.problems = problems;
    SCOPED_BLOCK double *spare = allocate((job.groups - 1) * count * n, n * sizeof *spare);
    if (!(job.spare = spare))
        return FAIL_MEMORY(context);
    size_t tasks = count * (job.panels * job.groups + (problems ? 2 : 1));
    return parallel_for(context, tasks, STRIP * n * sizeof(double), run_step, &job);
}
