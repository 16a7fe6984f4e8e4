#include "analysis/shrink.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/rows.h"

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

/* The entries, of `size`, that one of `cells` equal cells covers. */
typedef struct {
    size_t first, end;
    size_t from, to, cells; /* the cell's edges, in units of 1 / cells of an entry */
} cell_span;

static cell_span span_of(size_t cell, size_t cells, size_t size)
{
    size_t from = cell * size, to = from + size;
    return (cell_span){from / cells, divide_up(to, cells), from, to, cells};
}

static double weight_in(cell_span span, size_t entry)
{
    size_t overlap =
        min_size(span.to, (entry + 1) * span.cells) - max_size(span.from, entry * span.cells);
    return (double)overlap / (double)(span.to - span.from);
}

static void shrink_vector(const double *vector, size_t size, double gain, float *cells,
                          size_t count)
{
    if (count == size) {
        for (size_t i = 0; i < size; i++)
            cells[i] = (float)(gain * vector[i]);
        return;
    }
    for (size_t cell = 0; cell < count; cell++) {
        cell_span span = span_of(cell, count, size);
        double mean = 0;
        for (size_t i = span.first; i < span.end; i++)
            mean += weight_in(span, i) * vector[i];
        cells[cell] = (float)(gain * mean);
    }
}

svdimg_status shrink_layers(svdimg_context *context, const svdimg_analysis *analysis,
                            const svdimg_factors *factors, size_t first, size_t end,
                            drawn_size size, drawn_layers *layers)
{
    size_t count = end - first, each = count * (size.height + size.width);
    *layers = (drawn_layers){.floats = (size_t)analysis->channels * each};
    layers->left[0] = allocate(layers->floats, sizeof(float));
    if (!layers->left[0])
        return FAIL_MEMORY(context);
    for (int c = 0; c < analysis->channels; c++) {
        const svdimg_factors *channel = &factors[c];
        layers->left[c] = layers->left[0] + (size_t)c * each;
        layers->right[c] = layers->left[c] + count * size.height;
        for (size_t k = first; k < end; k++) {
            shrink_vector(channel->u + k * channel->rows, channel->rows,
                          channel->sigma[k] / analysis->range,
                          layers->left[c] + (k - first) * size.height, size.height);
            shrink_vector(channel->v + k * channel->columns, channel->columns, 1,
                          layers->right[c] + (k - first) * size.width, size.width);
        }
    }
    return SVDIMG_OK;
}

void drawn_layers_free(drawn_layers *layers)
{
    release(layers->left[0]);
    *layers = (drawn_layers){0};
}

typedef struct {
    const svdimg_analysis *analysis;
    drawn_size size;
    uint8_t *planes;
} source_job;

static svdimg_status shrink_source_row(void *argument, size_t index, void *scratch)
{
    const source_job *job = argument;
    const svdimg_analysis *analysis = job->analysis;
    size_t plane = index / job->size.height, width = job->size.width;
    bool alpha = plane == (size_t)analysis->channels;
    matrix_view matrix = analysis->spectra[alpha ? 0 : plane].matrix;
    if (alpha)
        matrix.entries = analysis->source.alpha;

    double *sums = memset(scratch, 0, matrix.columns * sizeof *sums);
    double *entries = sums + matrix.columns;
    float *row = (float *)(entries + matrix.columns);
    cell_span span = span_of(index % job->size.height, job->size.height, matrix.rows);
    for (size_t y = span.first; y < span.end; y++) {
        SIMD_CALL(read_doubles)(&matrix, (matrix_block){y, 0, 1, matrix.columns}, 1, entries, 0);
        double weight = weight_in(span, y);
        for (size_t x = 0; x < matrix.columns; x++)
            sums[x] += weight * (entries[x] - analysis->black);
    }
    shrink_vector(sums, matrix.columns, 255 / (matrix.unit * analysis->range), row, width);
    SIMD_CALL(floats_to_samples)(row, width, 8, 0, job->planes + index * width);
    return SVDIMG_OK;
}

svdimg_status shrink_source(svdimg_context *context, const svdimg_analysis *analysis,
                            drawn_size size, uint8_t *planes)
{
    size_t count = (size_t)analysis->channels + (analysis->source.alpha != NULL);
    return parallel_for(context, count * size.height,
                        2 * analysis->columns * sizeof(double) + size.width * sizeof(float),
                        shrink_source_row, &(source_job){analysis, size, planes});
}
