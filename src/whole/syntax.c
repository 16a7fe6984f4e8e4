#include "whole/syntax.h"

#include "base/context.h"
#include "entropy/history.h"
#include "image/image.h"

/* A real photo's file has a byte for every 10^5 multiplications of its decoding, or more. */
static const double WORK_PER_BYTE = 0x1p20;

svdimg_status whole_factors_create(svdimg_context *context, plane_shape shape, const size_t *ranks,
                                   whole_factors *factors)
{
    *factors = (whole_factors){.count = shape.count};
    for (size_t p = 0; p < factors->count; p++) {
        quantised_layers *layers = &factors->planes[p];
        *layers = (quantised_layers){.rank = ranks[p],
                                     .lengths = {shape.height, shape.width},
                                     .gains = allocate(ranks[p], sizeof(int32_t))};
        for (layer_side side = LEFT; side < SIDES; side++)
            layers->values[side] =
                allocate(ranks[p], padded_stride(layers->lengths[side]) * sizeof(int32_t));
        if (!layers->gains || !layers->values[LEFT] || !layers->values[RIGHT])
            return FAIL_MEMORY(context);
    }
    return SVDIMG_OK;
}

void whole_factors_free(whole_factors *factors)
{
    for (size_t p = 0; p < factors->count; p++) {
        release(factors->planes[p].gains);
        release(factors->planes[p].values[LEFT]);
        release(factors->planes[p].values[RIGHT]);
    }
    *factors = (whole_factors){0};
}

/* A stream holds one side of one plane. */
static value_grid grid_of_stream(const whole_factors *factors, size_t index)
{
    const quantised_layers *layers = &factors->planes[index / SIDES];
    return (value_grid){layers->values[index % SIDES], layers->rank, layers->lengths[index % SIDES],
                        &LAYER_HISTORY};
}

static size_t scratch_bytes(const whole_factors *factors)
{
    return history_bytes(max_size(factors->planes->lengths[LEFT], factors->planes->lengths[RIGHT]));
}

static svdimg_status write_side(void *factors, size_t index, stream_writer *stream, void *scratch)
{
    write_grid(stream, grid_of_stream(factors, index), scratch);
    return SVDIMG_OK;
}

static svdimg_status read_side(void *factors, size_t index, stream_reader *stream, void *scratch)
{
    read_grid(stream, grid_of_stream(factors, index), scratch);
    stream->abandoned = ((const whole_factors *)factors)->planes[index / SIDES].cut_short;
    return SVDIMG_OK;
}

svdimg_status whole_factors_write(svdimg_context *context, byte_buffer *body,
                                  const whole_factors *factors)
{
    bit_writer bits = {.bytes = body};
    for (size_t p = 0; p < factors->count; p++)
        write_unsigned(&bits, factors->planes[p].rank);
    for (size_t p = 0; p < factors->count; p++) {
        const int32_t *gains = factors->planes[p].gains;
        for (size_t k = 0; k < factors->planes[p].rank; k++)
            write_signed(&bits, gains[k] - (k ? gains[k - 1] : 0));
    }
    bits_flush(&bits);
    return block_write(context, body, factors->count * SIDES, scratch_bytes(factors), write_side,
                       (void *)factors);
}

static svdimg_status admit(svdimg_context *context, const svdimg_image *shape, size_t layers,
                           size_t bytes)
{
    double work = (double)layers * (double)(shape->width * shape->height);
    if (work > (double)context->settings.max_work + WORK_PER_BYTE * (double)bytes)
        return FAIL(
            context, SVDIMG_OVER_LIMIT,
            "decoding takes %.2g multiplications, far more than a file of %zu bytes explains", work,
            bytes);
    double samples = (double)(shape->width * shape->height) * shape->channels * shape->depth / 8;
    /* The layers are held twice: as stored, and as floats. */
    return context_admit(context, 2 * layers_bytes(shape->height, shape->width, layers) + samples);
}

svdimg_status whole_factors_read(svdimg_context *context, const container *contents, size_t most,
                                 whole_factors *factors)
{
    *factors = (whole_factors){0};
    const container_header *header = &contents->header;
    byte_reader body = contents->parts[PART_FACTORS];
    bit_reader bits = bits_of(body);
    size_t stored[SVDIMG_MAX_CHANNELS] = {0}, ranks[SVDIMG_MAX_CHANNELS] = {0};
    for (int p = 0; p < header->shape.channels; p++) {
        stored[p] = read_unsigned(&bits, header->ranks[p]);
        ranks[p] = min_size(stored[p], most);
    }
    TRY(admit(context, &header->shape, ranks[0] + ranks[1] + ranks[2], body.left));
    TRY(whole_factors_create(context, plane_shape_of(&header->shape), ranks, factors));
    for (size_t p = 0; p < factors->count; p++) {
        factors->planes[p].cut_short = ranks[p] < stored[p];
        int32_t gain = 0;
        for (size_t k = 0; k < stored[p]; k++) {
            gain = read_change(&bits, gain, GAIN_LIMIT);
            if (k < ranks[p])
                factors->planes[p].gains[k] = gain;
        }
    }
    bits_finish(&bits, &body);
    TRY(block_read(context, &body, factors->count * SIDES, scratch_bytes(factors), read_side,
                   factors));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}
