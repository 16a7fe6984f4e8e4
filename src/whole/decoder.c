#include "whole/decoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/shrink.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"

/* Each strip reads all the right vectors once, so at high ranks a taller one pays. */
enum { LOW_STRIP = 8, HIGH_STRIP = 16, HIGH_RANK = 24 };

typedef struct {
    const whole_factors *factors;
    layer_stack *planes;
} dequantise_job;

/* The scratch holds the stored length in floats and then in doubles. */
static svdimg_status dequantise_side(void *argument, size_t index, void *scratch)
{
    const dequantise_job *job = argument;
    const quantised_layers *stored = &job->factors->planes[index / SIDES];
    const layer_stack *plane = &job->planes[index / SIDES];
    layer_side side = (layer_side)(index % SIDES);
    size_t length = stored->lengths[side], wanted = plane->lengths[side];
    double *line = (double *)((float *)scratch + round_up(length, SIMD_MAX_LANES));
    layers_clear(&job->planes[index / SIDES], side);
    for (size_t k = 0; k < stored->rank; k++) {
        const int32_t *values = quantised_vector(stored, side, k);
        float *vector = layer_vector(plane, side, k), *full = wanted < length ? scratch : vector;
        float gain = side == LEFT ? geometric_value(stored->gains[k], GAIN_BITS) : 1;
        for (size_t i = 0; i < length; i++)
            full[i] = (float)values[i] * gain;
        SIMD_CALL(wavelet_inverse)(full, length, (float *)line);
        if (wanted == length)
            continue;
        for (size_t i = 0; i < length; i++)
            line[i] = full[i];
        shrink_line(line, length, wanted);
        for (size_t i = 0; i < wanted; i++)
            vector[i] = (float)line[i];
    }
    return SVDIMG_OK;
}

/* Shrinking by area is P A Q^T for two fixed matrices, so it is enough to shrink each vector. */
static svdimg_status dequantise_to(svdimg_context *context, const whole_factors *factors,
                                   size_t width, size_t height, layer_stack *planes)
{
    for (size_t p = 0; p < factors->count; p++) {
        size_t rank = factors->planes[p].rank;
        if (planes[p].vectors[LEFT] && planes[p].rank == rank)
            continue;
        layers_free(&planes[p]);
        TRY(layers_create(context, height, width, rank, &planes[p]));
    }
    const size_t *lengths = factors->planes->lengths;
    size_t longest = round_up(max_size(lengths[LEFT], lengths[RIGHT]), SIMD_MAX_LANES);
    return parallel_for(context, factors->count * SIDES, longest * (sizeof(float) + sizeof(double)),
                        dequantise_side, &(dequantise_job){factors, planes});
}

svdimg_status whole_dequantise(svdimg_context *context, const whole_factors *factors,
                               layer_stack *planes)
{
    const size_t *lengths = factors->planes->lengths;
    return dequantise_to(context, factors, lengths[RIGHT], lengths[LEFT], planes);
}

typedef struct {
    const layer_stack *planes;
    plane_visitor visitor;
    size_t count, strip_rows, stride;
} render_job;

static svdimg_status render_strip(void *argument, size_t index, void *scratch)
{
    const render_job *job = argument;
    size_t top = index * job->strip_rows;
    size_t height = min_size(job->strip_rows, job->planes->lengths[LEFT] - top);
    float *rows[SVDIMG_MAX_CHANNELS];
    for (size_t p = 0; p < job->count; p++) {
        rows[p] = (float *)scratch + p * job->strip_rows * job->stride;
        layers_sum(&job->planes[p], job->planes[p].rank, top, height, rows[p]);
    }
    for (size_t y = top; y < top + height; y++) {
        job->visitor.take_row(job->visitor.self, y, rows);
        for (size_t p = 0; p < job->count; p++)
            rows[p] += job->stride;
    }
    return SVDIMG_OK;
}

svdimg_status whole_render_at(svdimg_context *context, const whole_factors *factors, size_t width,
                              size_t height, layer_stack *planes, plane_visitor visitor)
{
    TRY(dequantise_to(context, factors, width, height, planes));
    render_job job = {planes, visitor, factors->count,
                      planes->rank > HIGH_RANK ? HIGH_STRIP : LOW_STRIP,
                      padded_stride(planes->lengths[RIGHT])};
    return parallel_for(context, divide_up(planes->lengths[LEFT], job.strip_rows),
                        job.count * job.strip_rows * job.stride * sizeof(float), render_strip,
                        &job);
}

svdimg_status whole_render(svdimg_context *context, const whole_factors *factors,
                           layer_stack *planes, plane_visitor visitor)
{
    const size_t *lengths = factors->planes->lengths;
    return whole_render_at(context, factors, lengths[RIGHT], lengths[LEFT], planes, visitor);
}
