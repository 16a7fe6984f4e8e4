/* A matrix as a sum of layers left[k] right[k]^T, in single precision. */
#ifndef SVDIMG_KERNELS_LAYERS_H
#define SVDIMG_KERNELS_LAYERS_H

#include "kernels/product.h"
#include "svdimg.h"

typedef enum { LEFT, RIGHT, SIDES } layer_side;

typedef struct {
    size_t rank;
    size_t lengths[SIDES]; /* the matrix's rows and columns */
    float *vectors[SIDES]; /* each padded with zeros to padded_stride() */
} layer_stack;

static inline float *layer_vector(const layer_stack *layers, layer_side side, size_t k)
{
    return layers->vectors[side] + k * padded_stride(layers->lengths[side]);
}

static inline double layers_bytes(size_t rows, size_t columns, size_t rank)
{
    return (double)rank * (double)(padded_stride(rows) + padded_stride(columns)) * sizeof(float);
}

/* A square matrix counts as tall. */
static inline layer_side long_side_of(const layer_stack *layers)
{
    return layers->lengths[RIGHT] > layers->lengths[LEFT] ? RIGHT : LEFT;
}

static inline layer_side short_side_of(const layer_stack *layers)
{
    return long_side_of(layers) == LEFT ? RIGHT : LEFT;
}

/* Leaves the vectors unset, so that the tasks that fill them share the cost of fresh memory. */
svdimg_status layers_create(svdimg_context *context, size_t rows, size_t columns, size_t rank,
                            layer_stack *layers);
void layers_free(layer_stack *layers);
void layers_clear(const layer_stack *layers, layer_side side);

/* Rows `first` on of the sum of the first `rank` layers, padded_stride(columns) apart. */
void layers_sum(const layer_stack *layers, size_t rank, size_t first, size_t rows, float *sum);

#endif
