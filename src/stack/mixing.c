#include "stack/mixing.h"

#include "base/context.h"
#include "base/parallel.h"

enum { BLOCK_BANDS = 16, FLAT_ROWS = 64 };

typedef struct {
    mixer job;
    const sample_rule *rules; /* for each frame to make */
} mixing;

static void mix_row(void *argument, size_t y, float *const *rows)
{
    const mixing *work = argument;
    const mixer *job = &work->job;
    const svdimg_stack *shape = &job->contents->shape;
    size_t each = frame_bands(shape), end = job->end * each, origin = job->header->first * each;
    size_t stride = padded_stride(job->weights->grid.columns);
    _Alignas(64) float values[BLOCK_BANDS][RUN];
    _Alignas(64) double samples[RUN];
    for (size_t x = 0; x < shape->width; x += RUN)
        for (size_t first = job->first * each; first < end; first += BLOCK_BANDS) {
            size_t count = min_size(RUN, shape->width - x),
                   bands = min_size(BLOCK_BANDS, end - first);
            const float *offsets = job->weights->decoded + (first - origin);
            SIMD_CALL(multiply_exactly)
            (&(product){bands, job->rank, round_up(count, SIMD_MAX_LANES), offsets + stride, 1,
                        stride, job->rank ? rows[0] + x : values[0], row_spacing(rows, job->rank),
                        values[0], RUN, false});
            for (size_t i = 0; i < bands; i++) {
                const sample_rule *rule = &work->rules[(first + i) / each - job->first];
                SIMD_CALL(values_to_samples)(values[i], count, offsets[i], rule, samples);
                job->take(job->self, (band_run){first + i, y, x, count}, samples);
            }
        }
}

static svdimg_status mix_flat_rows(void *argument, size_t index, void *scratch)
{
    size_t height = ((const mixing *)argument)->job.contents->shape.height;
    for (size_t y = index * FLAT_ROWS; y < min_size((index + 1) * FLAT_ROWS, height); y++)
        mix_row(argument, y, scratch);
    return SVDIMG_OK;
}

svdimg_status mix_group(svdimg_context *context, const mixer *job, plane_renderer *render,
                        void *planes)
{
    const svdimg_stack *shape = &job->contents->shape;
    SCOPED_BLOCK sample_rule *rules = allocate(job->end - job->first, sizeof *rules);
    if (!rules)
        return FAIL_MEMORY(context);
    for (size_t frame = job->first; frame < job->end; frame++)
        rules[frame - job->first] = sample_rule_of(shape, span_of_frame(job->contents, frame));
    mixing work = {*job, rules};
    if (job->rank)
        return render(planes, (plane_visitor){mix_row, &work});
    return parallel_for(context, divide_up(shape->height, FLAT_ROWS), 0, mix_flat_rows, &work);
}
