/* The patch layout's quantised scores, held in memory between the entropy coder and the transform.
 * Each layer of each row takes as few bytes a score as its largest needs. */
#ifndef SVDIMG_PATCH_SCORE_STORE_H
#define SVDIMG_PATCH_SCORE_STORE_H

#include "base/buffer.h"
#include "patch/steps.h"

/* One plane of one row of patches. */
typedef struct {
    size_t reach;  /* the diagonals in use, counting the means' */
    size_t offset; /* where its layers start, from layer 1, in its stripe's bytes */
} score_row;

/* Appends one layer of `lanes` values. */
SIMD_DECLARE(void, store_layer, (byte_buffer * stripe, const int32_t *values, size_t lanes));

/* What a value of one layer stands for. */
typedef struct {
    float step;
    layer_step factor;
    const int32_t *coarseness; /* of each patch */
} score_scale;

/* Each returns where the next layer starts. */
SIMD_DECLARE(const uint8_t *, load_layer, (const uint8_t *stored, size_t lanes, int32_t *values));
SIMD_DECLARE(const uint8_t *, load_scaled_layer,
             (const uint8_t *stored, size_t lanes, const score_scale *scale, float *scores));

#endif
