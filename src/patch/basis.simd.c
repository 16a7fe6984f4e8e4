#include "patch/basis.h"

SIMD_INLINE void undo_turn(basis_turn turn, float *layers, size_t lanes, size_t stride)
{
    rotation back = rotation_of(-turn.tangent);
    float_vector cosine = (float_vector){0} + back.cosine, sine = (float_vector){0} + back.sine;
    float *first = layers + turn.first * stride, *second = layers + turn.second * stride;
    for (size_t x = 0; x < lanes; x += SIMD_LANES) {
        float_vector a = load_floats(first + x), b = load_floats(second + x);
        rotate(cosine, sine, &a, &b);
        store_floats(first + x, a);
        store_floats(second + x, b);
    }
}

size_t SIMD_NAME(scores_to_coefficients)(const patch_basis *basis, const patch_tiling *tiling,
                                         float *layers, size_t reach)
{
    for (size_t i = basis->count; i-- > 0;) {
        basis_turn turn = basis->turns[i];
        if (turn.first >= tiling->first_layer[reach])
            continue; /* both are zero */
        for (; turn.second >= tiling->first_layer[reach]; reach++)
            for (size_t k = tiling->first_layer[reach]; k < tiling->first_layer[reach + 1]; k++)
                memset(layers + k * tiling->stride, 0, tiling->lanes * sizeof *layers);
        undo_turn(turn, layers, tiling->lanes, tiling->stride);
    }
    return reach;
}
