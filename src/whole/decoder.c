#include "whole/decoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"

/* Each strip reads all the right vectors once, so at high ranks a taller one pays. */
enum { LOW_STRIP = 8, HIGH_STRIP = 32, HIGH_RANK = 24, BAND_ROWS = 32 };

typedef struct {
    const whole_factors *factors;
    layer_stack *planes;
} dequantise_job;

static svdimg_status dequantise_side(void *argument, size_t index, void *scratch)
{
    const dequantise_job *job = argument;
    const quantised_layers *stored = &job->factors->planes[index / SIDES];
    layer_side side = (layer_side)(index % SIDES);
    size_t length = stored->lengths[side];
    for (size_t k = 0; k < stored->rank; k++) {
        const int32_t *values = quantised_vector(stored, side, k);
        float *vector = layer_vector(&job->planes[index / SIDES], side, k);
        float gain = side == LEFT ? geometric_value(stored->gains[k], GAIN_BITS) : 1;
        for (size_t i = 0; i < length; i++)
            vector[i] = (float)values[i] * gain;
        SIMD_CALL(wavelet_inverse)(vector, length, scratch);
    }
    return SVDIMG_OK;
}

svdimg_status whole_dequantise(svdimg_context *context, const whole_factors *factors,
                               layer_stack *planes)
{
    const size_t *lengths = factors->planes->lengths;
    for (size_t p = 0; p < factors->count; p++)
        TRY(layers_create(context, lengths[LEFT], lengths[RIGHT], factors->planes[p].rank,
                          &planes[p]));
    return parallel_for(context, factors->count * SIDES,
                        max_size(lengths[LEFT], lengths[RIGHT]) * sizeof(float), dequantise_side,
                        &(dequantise_job){factors, planes});
}

typedef struct {
    const layer_stack *planes;
    row_sink *sink;
    size_t strip_rows, stride;
} render_job;

static svdimg_status render_band(void *argument, size_t index, void *scratch)
{
    const render_job *job = argument;
    const svdimg_image *shape = &job->sink->header->shape;
    size_t count = (size_t)shape->channels, plane_floats = job->strip_rows * job->stride;
    size_t end = min_size((index + 1) * BAND_ROWS, shape->height);
    float *strips = scratch;
    for (size_t top = index * BAND_ROWS; top < end; top += job->strip_rows) {
        size_t rows = min_size(job->strip_rows, end - top);
        for (size_t p = 0; p < count; p++)
            layers_sum(&job->planes[p], job->planes[p].rank, top, rows, strips + p * plane_floats);
        for (size_t row = 0; row < rows; row++) {
            float *planes[SVDIMG_MAX_CHANNELS];
            for (size_t p = 0; p < count; p++)
                planes[p] = strips + p * plane_floats + row * job->stride;
            sink_row(job->sink, top + row, planes, strips + count * plane_floats);
        }
    }
    return SVDIMG_OK;
}

svdimg_status whole_render_layers(svdimg_context *context, const layer_stack *planes,
                                  row_sink *sink)
{
    const svdimg_image *shape = &sink->header->shape;
    render_job job = {planes, sink, planes->rank > HIGH_RANK ? HIGH_STRIP : LOW_STRIP,
                      padded_stride(shape->width)};
    size_t strip_bytes = (size_t)shape->channels * job.strip_rows * job.stride * sizeof(float);
    return parallel_for(context, divide_up(shape->height, BAND_ROWS),
                        strip_bytes + sink_scratch_bytes(sink), render_band, &job);
}

svdimg_status whole_render(svdimg_context *context, const whole_factors *factors, row_sink *sink)
{
    layer_stack planes[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = whole_dequantise(context, factors, planes);
    if (status == SVDIMG_OK)
        status = whole_render_layers(context, planes, sink);
    for (size_t p = 0; p < factors->count; p++)
        layers_free(&planes[p]);
    return status;
}
