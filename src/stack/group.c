#include "stack/group.h"

#include "base/context.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"

svdimg_status weights_create(svdimg_context *context, size_t bands, size_t rank,
                             group_weights *weights)
{
    size_t entries = (1 + rank) * padded_stride(bands);
    *weights = (group_weights){
        {allocate_zeroed(entries, sizeof(int32_t)), 1 + rank, bands, &LAYER_HISTORY},
        allocate_zeroed(entries, sizeof(float))};
    return weights->grid.values && weights->decoded ? SVDIMG_OK : FAIL_MEMORY(context);
}

void weights_free(group_weights *weights)
{
    release(weights->grid.values);
    release(weights->decoded);
    *weights = (group_weights){0};
}

svdimg_status weights_decode(svdimg_context *context, const group_header *header,
                             group_weights *weights)
{
    size_t bands = weights->grid.columns, stride = padded_stride(bands);
    SCOPED_BLOCK float *stored = allocate(2 * stride, sizeof *stored);
    if (!stored)
        return FAIL_MEMORY(context);
    for (size_t row = 0; row < weights->grid.rows; row++) {
        float step = geometric_value(header->step_codes[row], WEIGHT_STEP_BITS);
        for (size_t i = 0; i < bands; i++)
            stored[i] = (float)weights->grid.values[row * stride + i] * step;
        if (header->is_smooth)
            SIMD_CALL(wavelet_inverse)(stored, bands, stored + stride);
        for (size_t band = 0; band < bands; band++)
            weights->decoded[row * stride + band] =
                stored[stored_column(band, header->frames, bands)];
    }
    return SVDIMG_OK;
}

static svdimg_status write_weights(void *grid, size_t index, stream_writer *stream, void *scratch)
{
    (void)index;
    write_grid(stream, *(const value_grid *)grid, scratch);
    return SVDIMG_OK;
}

static svdimg_status read_weights(void *grid, size_t index, stream_reader *stream, void *scratch)
{
    (void)index;
    read_grid(stream, *(const value_grid *)grid, scratch);
    return SVDIMG_OK;
}

svdimg_status group_write(svdimg_context *context, byte_buffer *groups, const group_header *header,
                          const group_weights *weights, const byte_buffer *patches)
{
    SCOPED(buffer_free) byte_buffer start = {0};
    bit_writer bits = {.bytes = &start};
    write_unsigned(&bits, header->frames - 1);
    write_unsigned(&bits, header->rank);
    write_unsigned(&bits, header->planes - header->rank);
    write_bits(&bits, header->patch_size == 16, 1);
    write_bits(&bits, header->is_smooth, 1);
    for (size_t row = 0; row <= header->rank; row++)
        write_signed(&bits, header->step_codes[row] - (row ? header->step_codes[row - 1] : 0));
    bits_flush(&bits);
    value_grid grid = weights->grid;
    grid.rows = 1 + header->rank;
    TRY(block_write(context, &start, 1, history_bytes(grid.columns), write_weights, &grid));
    buffer_varint(groups, start.size + patches->size);
    buffer_append(groups, start.data, start.size);
    buffer_append(groups, patches->data, patches->size);
    return groups->failed || start.failed ? FAIL_MEMORY(context) : SVDIMG_OK;
}

bool group_next(group_walk *walk)
{
    const svdimg_stack *shape = &walk->contents->shape;
    group_header *header = &walk->header;
    size_t first = header->first + header->frames;
    if (first == shape->frames || walk->rest.failed)
        return false;
    walk->body = read_part(&walk->rest, read_varint(&walk->rest));
    bit_reader bits = bits_of(walk->body);
    size_t most_frames = min_size(shape->frames - first, MAX_GROUP_BANDS / frame_bands(shape));
    header->first = first;
    header->frames = 1 + read_unsigned(&bits, most_frames - 1);
    size_t most_planes = min_size(header->frames * frame_bands(shape), MAX_PLANES);
    header->rank = read_unsigned(&bits, most_planes);
    header->planes = header->rank + read_unsigned(&bits, most_planes - header->rank);
    header->patch_size = read_bits(&bits, 1) ? 16 : 8;
    header->is_smooth = read_bits(&bits, 1);
    for (size_t row = 0; row <= header->rank; row++)
        header->step_codes[row] =
            read_change(&bits, row ? header->step_codes[row - 1] : 0, WEIGHT_STEP_LIMIT);
    bits_finish(&bits, &walk->body);
    walk->rest.failed |= walk->body.failed || (header->planes && !header->rank);
    return !walk->rest.failed;
}

svdimg_status group_walk_check(svdimg_context *context, const group_walk *walk)
{
    return walk->rest.failed || walk->rest.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}

svdimg_status weights_read(svdimg_context *context, group_walk *walk, group_weights *weights)
{
    size_t bands = walk->header.frames * frame_bands(&walk->contents->shape);
    TRY(weights_create(context, bands, walk->header.rank, weights));
    TRY(block_read(context, &walk->body, 1, history_bytes(bands), read_weights, &weights->grid));
    if (walk->body.left && !walk->header.planes)
        return FAIL_DAMAGED(context);
    return weights_decode(context, &walk->header, weights);
}
