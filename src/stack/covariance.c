#include "stack/covariance.h"

#include "base/carver.h"
#include "base/context.h"
#include "base/parallel.h"

#include <cblas.h>

/* In pixels. A round of tasks adds a task's worth to each of a few sums. */
enum { STRIP = 512, TASK_PIXELS = 8 * STRIP, MOST_SUMS = 8, SUMS_BYTES = 16 << 20 };

typedef struct {
    const stack_values *values;
    size_t first, bands;
    const float *origins;
    bool in_double;
    size_t start; /* the round's first pixel */
    double *products, *spare_sums;
} products_job;

typedef struct {
    float *strip;
    void *spare; /* the strip as doubles, or the task's products as floats */
} task_work;

static task_work start_task(carver *block, const products_job *job)
{
    float *strip = carve(block, job->bands * STRIP, sizeof *strip);
    return (task_work){strip,
                       carve(block, job->bands,
                             job->in_double ? STRIP * sizeof(double) : job->bands * sizeof(float))};
}

static void read_strip(const products_job *job, size_t start, size_t count, float *strip)
{
    size_t width = job->values->stack->width;
    for (size_t done = 0, length; done < count; done += length) {
        size_t y = (start + done) / width, x = (start + done) % width;
        length = min_size(min_size(count - done, width - x), RUN);
        for (size_t band = 0; band < job->bands; band++)
            read_values(job->values, (band_run){job->first + band, y, x, length},
                        job->origins[band], strip + band * STRIP + done);
    }
}

static svdimg_status add_products(void *argument, size_t index, void *scratch)
{
    const products_job *job = argument;
    task_work work = start_task(CARVER(scratch), job);
    size_t bands = job->bands, first = job->start + index * TASK_PIXELS;
    size_t end = min_size(first + TASK_PIXELS, frame_pixels(job->values->stack));
    double *sums = index ? job->spare_sums + (index - 1) * bands * bands : job->products;
    for (size_t start = first; start < end; start += STRIP) {
        size_t count = min_size(STRIP, end - start);
        read_strip(job, start, count, work.strip);
        if (!job->in_double) {
            cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)bands, (int)count, 1,
                        work.strip, STRIP, start > first, work.spare, (int)bands);
            continue;
        }
        matrix_view strip = matrix_of(work.strip, SVDIMG_ENTRIES_FLOAT, bands, STRIP);
        SIMD_CALL(read_doubles)(&strip, (matrix_block){0, 0, bands, count}, 1, work.spare, STRIP);
        cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)bands, (int)count, 1, work.spare,
                    STRIP, 1, sums, (int)bands);
    }
    for (size_t row = 0; !job->in_double && row < bands; row++) {
        size_t diagonal = row * bands + row;
        SIMD_CALL(add_to_doubles)((float *)work.spare + diagonal, bands - row, sums + diagonal);
    }
    return SVDIMG_OK;
}

svdimg_status band_products(const stack_values *values, size_t first, size_t bands,
                            const float *origins, bool in_double, double *products)
{
    size_t entries = bands * bands, tasks = divide_up(frame_pixels(values->stack), TASK_PIXELS);
    size_t sums =
        min_size(min_size(max_size(SUMS_BYTES / sizeof(double) / entries, 2), MOST_SUMS), tasks);
    SCOPED_BLOCK double *spare_sums = allocate_zeroed((sums - 1) * entries, sizeof *spare_sums);
    if (!spare_sums)
        return FAIL_MEMORY(values->context);
    memset(products, 0, entries * sizeof *products);
    products_job job = {values, first, bands, origins, in_double, 0, products, spare_sums};
    for (size_t done = 0; done < tasks; done += sums) {
        job.start = done * TASK_PIXELS;
        TRY(parallel_for(values->context, min_size(sums, tasks - done),
                         CARVED_BYTES(start_task, &job), add_products, &job));
    }
    for (size_t sum = 0; sum + 1 < sums; sum++)
        cblas_daxpy((int)entries, 1, spare_sums + sum * entries, 1, products, 1);
    return SVDIMG_OK;
}
