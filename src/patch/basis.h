/* A plane's eigenpatches, as the plane rotations that lead to them from the cosine patterns. They
 * are sparse that way, and orthonormal however coarsely they are stored. docs/format.md, "The
 * basis". Only format 1 has them. */
#ifndef SVDIMG_PATCH_BASIS_H
#define SVDIMG_PATCH_BASIS_H

#include "patch/tiling.h"

enum {
    /* Layers 1 to BASIS_LAYERS may turn. */
    BASIS_DIAGONALS = 8,
    BASIS_LAYERS = BASIS_DIAGONALS * (BASIS_DIAGONALS + 1) / 2 - 1,
    MAX_TURNS = BASIS_LAYERS * (BASIS_LAYERS - 1) / 2,
    TANGENT_UNIT = 64,
};

typedef struct {
    uint8_t first, second; /* layers, the first the lower */
    int8_t tangent;        /* of half the angle, from -TANGENT_UNIT to TANGENT_UNIT */
} basis_turn;

typedef struct {
    size_t count;
    basis_turn turns[MAX_TURNS]; /* in order of their first layer, then their second */
} patch_basis;

typedef struct {
    float cosine, sine;
} rotation;

static inline rotation rotation_of(int tangent)
{
    int unit_squared = TANGENT_UNIT * TANGENT_UNIT, squared = tangent * tangent;
    return (rotation){(float)(unit_squared - squared) / (float)(unit_squared + squared),
                      (float)(2 * TANGENT_UNIT * tangent) / (float)(unit_squared + squared)};
}

SIMD_INLINE void rotate(float_vector cosine, float_vector sine, float_vector *a, float_vector *b)
{
    float_vector first = cosine * *a + sine * *b;
    *b = cosine * *b - sine * *a;
    *a = first;
}

/* From scores to cosine coefficients, in place. Only the first `reach` diagonals are set; returns
 * how many are set afterwards. */
SIMD_DECLARE(size_t, scores_to_coefficients,
             (const patch_basis *basis, const patch_tiling *tiling, float *layers, size_t reach));

#endif
