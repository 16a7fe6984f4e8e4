#include "kernels/layers.h"

#include "base/context.h"
#include "base/memory.h"

svdimg_status layers_create(svdimg_context *context, size_t rows, size_t columns, size_t rank,
                            layer_stack *layers)
{
    *layers = (layer_stack){.rank = rank, .lengths = {rows, columns}};
    for (layer_side side = LEFT; side < SIDES; side++)
        layers->vectors[side] =
            allocate(rank, padded_stride(layers->lengths[side]) * sizeof(float));
    if (layers->vectors[LEFT] && layers->vectors[RIGHT])
        return SVDIMG_OK;
    layers_free(layers);
    return FAIL_MEMORY(context);
}

void layers_free(layer_stack *layers)
{
    release(layers->vectors[LEFT]);
    release(layers->vectors[RIGHT]);
    *layers = (layer_stack){0};
}

void layers_clear(const layer_stack *layers, layer_side side)
{
    memset(layers->vectors[side], 0,
           layers->rank * padded_stride(layers->lengths[side]) * sizeof(float));
}

void layers_sum(const layer_stack *layers, size_t rank, size_t first, size_t rows, float *sum)
{
    size_t stride = padded_stride(layers->lengths[RIGHT]);
    SIMD_CALL(multiply_exactly)
    (&(product){.rows = rows,
                .depth = rank,
                .columns = round_up(layers->lengths[RIGHT], SIMD_MAX_LANES),
                .a = layers->vectors[LEFT] + first,
                .a_row_step = 1,
                .a_depth_step = padded_stride(layers->lengths[LEFT]),
                .b = layers->vectors[RIGHT],
                .b_stride = stride,
                .c = sum,
                .c_stride = stride});
}
