#include "analysis/shrink.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/rows.h"
#include "image/shrink.h"

#include <math.h>

drawn_size size_within(const svdimg_analysis *analysis, size_t most_side, size_t most_pixels)
{
    double width = (double)analysis->columns, height = (double)analysis->rows;
    double side = (double)most_side, scale = fmin(1, side / fmax(width, height));
    /* A table of many rows keeps its few columns apart. */
    bool proportional = analysis_is_picture(analysis);
    width = proportional ? width * scale : fmin(width, side);
    height = proportional ? height * scale : fmin(height, side);
    scale = fmin(1, sqrt((double)most_pixels / (width * height)));
    return (drawn_size){max_size(1, (size_t)(width * scale + 1e-6)),
                        max_size(1, (size_t)(height * scale + 1e-6))};
}

/* The scratch holds `size` doubles, and may be the vector. */
static void shrink_vector(const double *vector, size_t size, double gain, float *shrunk,
                          size_t pixels, double *scratch)
{
    shrink_line(memmove(scratch, vector, size * sizeof *vector), size, pixels);
    for (size_t pixel = 0; pixel < pixels; pixel++)
        shrunk[pixel] = (float)(gain * scratch[pixel]);
}

svdimg_status shrink_layers(svdimg_context *context, const svdimg_analysis *analysis,
                            const svdimg_factors *factors, size_t first, size_t end,
                            drawn_size size, drawn_layers *layers)
{
    size_t count = end - first, each = count * (size.height + size.width);
    *layers = (drawn_layers){.floats = (size_t)analysis->channels * each};
    layers->left[0] = allocate(layers->floats, sizeof(float));
    double *scratch = allocate(max_size(analysis->rows, analysis->columns), sizeof *scratch);
    if (!layers->left[0] || !scratch) {
        release(layers->left[0]);
        release(scratch);
        *layers = (drawn_layers){0};
        return FAIL_MEMORY(context);
    }
    for (int c = 0; c < analysis->channels; c++) {
        const svdimg_factors *channel = &factors[c];
        layers->left[c] = layers->left[0] + (size_t)c * each;
        layers->right[c] = layers->left[c] + count * size.height;
        for (size_t k = first; k < end; k++) {
            shrink_vector(channel->u + k * channel->rows, channel->rows,
                          channel->sigma[k] / analysis->range,
                          layers->left[c] + (k - first) * size.height, size.height, scratch);
            shrink_vector(channel->v + k * channel->columns, channel->columns, 1,
                          layers->right[c] + (k - first) * size.width, size.width, scratch);
        }
    }
    release(scratch);
    return SVDIMG_OK;
}

typedef struct {
    const svdimg_analysis *analysis;
    drawn_size size;
    uint8_t *planes;
} source_job;

/* The scratch holds two rows of the matrix in doubles. */
static svdimg_status shrink_source_row(void *argument, size_t index, void *scratch)
{
    const source_job *job = argument;
    const svdimg_analysis *analysis = job->analysis;
    size_t plane = index / job->size.height, width = job->size.width;
    bool alpha = plane == (size_t)analysis->channels;
    matrix_view matrix = analysis->spectra[alpha ? 0 : plane].matrix;
    if (alpha)
        matrix.entries = analysis->source.alpha;

    size_t y = index % job->size.height, columns = matrix.columns;
    double *row = scratch, *sums = memset(row + columns, 0, columns * sizeof *sums), share;
    for (size_t i = first_covered(matrix.rows, y, job->size.height);
         (share = coverage(i, matrix.rows, y, job->size.height)) > 0; i++) {
        SIMD_CALL(read_doubles)(&matrix, (matrix_block){i, 0, 1, columns}, 1, row, columns);
        for (size_t x = 0; x < columns; x++)
            sums[x] += share * (row[x] - analysis->black);
    }
    shrink_vector(sums, columns, 255 / (matrix.unit * analysis->range), scratch, width, sums);
    SIMD_CALL(floats_to_samples)(scratch, width, 8, 0, job->planes + index * width);
    return SVDIMG_OK;
}

svdimg_status shrink_source(svdimg_context *context, const svdimg_analysis *analysis,
                            drawn_size size, uint8_t *planes)
{
    size_t count = (size_t)analysis->channels + (analysis->source.alpha != NULL);
    return parallel_for(context, count * size.height, 2 * analysis->columns * sizeof(double),
                        shrink_source_row, &(source_job){analysis, size, planes});
}
