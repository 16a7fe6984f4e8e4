#include "patch/basis.h"

SIMD_INLINE void apply_turn(basis_turn turn, bool backwards, float *layers, size_t lanes,
                            size_t stride)
{
    float cosine, sine;
    turn_angle(turn, &cosine, &sine);
    sine = backwards ? -sine : sine;
    float *first = layers + turn.first * stride, *second = layers + turn.second * stride;
    for (size_t x = 0; x < lanes; x += SIMD_LANES) {
        float_vector a = load_floats(first + x), b = load_floats(second + x);
        store_floats(first + x, cosine * a + sine * b);
        store_floats(second + x, cosine * b - sine * a);
    }
}

void SIMD_NAME(coefficients_to_scores)(const patch_basis *basis, float *layers, size_t lanes,
                                       size_t stride)
{
    for (size_t i = 0; i < basis->count; i++)
        apply_turn(basis->turns[i], false, layers, lanes, stride);
}

size_t SIMD_NAME(scores_to_coefficients)(const patch_basis *basis, const patch_grid *grid,
                                         float *layers, size_t reach)
{
    for (size_t i = basis->count; i-- > 0;) {
        basis_turn turn = basis->turns[i];
        if (turn.first >= grid->first_layer[reach])
            continue; /* both are zero */
        for (; turn.second >= grid->first_layer[reach]; reach++)
            for (size_t k = grid->first_layer[reach]; k < grid->first_layer[reach + 1]; k++)
                memset(layers + k * grid->stride, 0, grid->lanes * sizeof *layers);
        apply_turn(turn, true, layers, grid->lanes, grid->stride);
    }
    return reach;
}
