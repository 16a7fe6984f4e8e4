#include "patch/decoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "patch/cells.h"

/* Each strip decodes two rows of patches that its neighbour decodes too, so strips are tall. */
enum { STRIP_PIXELS = 512 };

typedef struct {
    const patch_factors *factors;
    plane_visitor visitor;
    size_t strip_cells;
} render_job;

typedef struct {
    const render_job *job;
    cell_walk cells;
    float *filtered[MAX_PLANES];
} strip_work;

static strip_work start_strip(carver *block, const render_job *job)
{
    strip_work work = {job, .cells = cell_walk_start(block, job->factors)};
    for (size_t p = 0; p < job->factors->shape.count; p++)
        work.filtered[p] = carve(block, job->factors->tiling.pixel_stride, sizeof(float));
    return work;
}

static void finish_row(void *argument, size_t y, const filter_input *input)
{
    const strip_work *work = argument;
    SIMD_CALL(post_filter_row)(work->job->factors->filters, input, work->filtered);
    work->job->visitor.take_row(work->job->visitor.self, y, work->filtered);
}

static svdimg_status render_strip(void *argument, size_t index, void *scratch)
{
    const render_job *job = argument;
    strip_work work = start_strip(CARVER(scratch), job);
    size_t first = index * job->strip_cells, cell_rows = job->factors->tiling.rows + 1;
    walk_cells(&work.cells, first, min_size(first + job->strip_cells, cell_rows), finish_row,
               &work);
    return SVDIMG_OK;
}

svdimg_status patches_render(svdimg_context *context, const patch_factors *factors,
                             plane_visitor visitor)
{
    size_t cell_rows = factors->tiling.rows + 1, threads = (size_t)context->settings.threads;
    size_t strips = round_up(divide_up(cell_rows * factors->tiling.side, STRIP_PIXELS), threads);
    render_job job = {factors, visitor, divide_up(cell_rows, strips)};
    return parallel_for(context, divide_up(cell_rows, job.strip_cells),
                        CARVED_BYTES(start_strip, &job), render_strip, &job);
}

svdimg_status patches_render_means(svdimg_context *context, const patch_factors *factors,
                                   plane_visitor visitor)
{
    const patch_tiling *tiling = &factors->tiling;
    size_t stride = padded_stride(tiling->columns);
    float *values = allocate_zeroed(factors->shape.count * stride, sizeof *values),
          *rows[MAX_PLANES];
    if (!values)
        return FAIL_MEMORY(context);
    /* Where all patches have one mean, each pixel gets it through two halves of a function. */
    float gain = tiling->synthesis[0][0][0] + tiling->synthesis[0][0][tiling->side];
    float scale = step_of(factors) * gain * gain;
    for (size_t row = 0; row < tiling->rows; row++) {
        for (size_t p = 0; p < factors->shape.count; p++) {
            const float *means = mean_row(factors, p, row);
            rows[p] = values + p * stride;
            for (size_t x = 0; x < tiling->columns; x++)
                rows[p][x] = means[x] * scale;
        }
        visitor.take_row(visitor.self, row, rows);
    }
    release(values);
    return SVDIMG_OK;
}
