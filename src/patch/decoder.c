#include "patch/decoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "patch/cells.h"

/* Each band decodes two rows of patches that its neighbour decodes too, so bands are tall. */
enum { BAND_PIXELS = 512 };

typedef struct {
    const patch_factors *factors;
    row_sink *sink;
    size_t band_cells;
} render_job;

typedef struct {
    const render_job *job;
    float *filtered[SVDIMG_MAX_CHANNELS];
    void *sink_scratch;
} row_finisher;

static void finish_row(void *visitor, size_t y, const filter_input *input)
{
    const row_finisher *finisher = visitor;
    SIMD_CALL(post_filter_row)(&finisher->job->factors->filter, input, finisher->filtered);
    sink_row(finisher->job->sink, y, finisher->filtered, finisher->sink_scratch);
}

static svdimg_status render_band(void *argument, size_t index, void *scratch)
{
    const render_job *job = argument;
    const patch_grid *grid = &job->factors->grid;
    float *rows = (float *)((char *)scratch + cells_scratch_bytes(job->factors));
    size_t stride = grid->pixel_stride, first = index * job->band_cells;
    row_finisher finisher = {job, {rows, rows + stride, rows + 2 * stride}, rows + 3 * stride};
    walk_cells(job->factors, &job->sink->header->shape, first,
               min_size(first + job->band_cells, grid->rows + 1), scratch, finish_row, &finisher);
    return SVDIMG_OK;
}

svdimg_status patches_render(svdimg_context *context, const patch_factors *factors, row_sink *sink)
{
    const patch_grid *grid = &factors->grid;
    size_t cell_rows = grid->rows + 1;
    size_t bands =
        round_up(divide_up(cell_rows * grid->side, BAND_PIXELS), (size_t)context->settings.threads);
    render_job job = {factors, sink, divide_up(cell_rows, bands)};
    size_t row_bytes = SVDIMG_MAX_CHANNELS * grid->pixel_stride * sizeof(float);
    return parallel_for(context, divide_up(cell_rows, job.band_cells),
                        cells_scratch_bytes(factors) + row_bytes + sink_scratch_bytes(sink),
                        render_band, &job);
}
