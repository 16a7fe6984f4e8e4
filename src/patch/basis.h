/* A plane's eigenpatches, as the plane rotations that lead to them from the cosine patterns. They
 * are sparse that way, and orthonormal however coarsely they are stored. docs/format.md, "The
 * basis". */
#ifndef SVDIMG_PATCH_BASIS_H
#define SVDIMG_PATCH_BASIS_H

#include "patch/tiling.h"

enum {
    /* Layers 1 to BASIS_LAYERS may turn. Beyond them too few scores survive to pay for it. */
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

static inline void turn_angle(basis_turn turn, float *cosine, float *sine)
{
    int unit_squared = TANGENT_UNIT * TANGENT_UNIT, squared = turn.tangent * turn.tangent;
    *cosine = (float)(unit_squared - squared) / (float)(unit_squared + squared);
    *sine = (float)(2 * TANGENT_UNIT * turn.tangent) / (float)(unit_squared + squared);
}

/* From cosine coefficients to scores, in place. Layer k starts at layers[k * stride]. */
SIMD_DECLARE(void, coefficients_to_scores,
             (const patch_basis *basis, float *layers, size_t lanes, size_t stride));

/* And back. Only the first `reach` diagonals are set; returns how many are set afterwards. */
SIMD_DECLARE(size_t, scores_to_coefficients,
             (const patch_basis *basis, const patch_grid *grid, float *layers, size_t reach));

#endif
