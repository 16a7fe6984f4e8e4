#include "patch/regions.h"

/* For each pair, a row of cosines and a row of sines, with an entry for each patch. */
SIMD_INLINE void spread_turns(const region_axes *axes, const patch_tiling *tiling, size_t row,
                              bool back, float *turns)
{
    size_t patches = REGION_WIDTH / tiling->side;
    for (size_t pair = 0; pair < pair_count(axes->planes); pair++) {
        const int8_t *entries = map_row(pair_map(axes, pair), row * tiling->side / ZONE);
        float *cosines = turns + 2 * pair * tiling->stride, *sines = cosines + tiling->stride;
        for (size_t region = 0; region * patches < tiling->lanes; region++) {
            int entry = region < axes->first.columns ? entries[region] : 0;
            rotation turn = rotation_of(TANGENT_PER_ENTRY * (back ? -entry : entry));
            for (size_t x = region * patches; x < (region + 1) * patches; x++) {
                cosines[x] = turn.cosine;
                sines[x] = turn.sine;
            }
        }
    }
}

/* With a constant number of planes, a patch's coefficients stay in registers. */
SIMD_INLINE void turn_layers(const patch_tiling *tiling, size_t planes, bool back, size_t count,
                             const float *turns, float *layers)
{
    size_t stride = tiling->stride, apart = plane_floats(tiling), lanes = tiling->lanes;
    for (size_t at = stride; at < count * stride; at += stride)
        for (size_t x = 0; x < lanes; x += SIMD_LANES) {
            float_vector values[MAX_TURNED_PLANES];
            UNROLLED_FOR (size_t p = 0; p < planes; p++)
                values[p] = load_floats(layers + p * apart + at + x);
            size_t p = back ? planes - 2 : 0, q = p + 1;
            UNROLLED_FOR (size_t done = 0; done < pair_count(planes); done++) {
                size_t pair = back ? pair_count(planes) - 1 - done : done;
                const float *turn = turns + 2 * pair * stride + x;
                rotate(load_floats(turn), load_floats(turn + stride), &values[p], &values[q]);
                if (back ? q == p + 1 : q == planes - 1) {
                    p = back ? p - 1 : p + 1;
                    q = back ? planes - 1 : p + 1;
                } else {
                    q = back ? q - 1 : q + 1;
                }
            }
            UNROLLED_FOR (p = 0; p < planes; p++)
                store_floats(layers + p * apart + at + x, values[p]);
        }
}

void SIMD_NAME(turn_planes)(const region_axes *axes, const patch_tiling *tiling, size_t row,
                            bool back, size_t count, float *layers, float *scratch)
{
    spread_turns(axes, tiling, row, back, scratch);
    if (axes->planes == 3 && back)
        turn_layers(tiling, 3, true, count, scratch, layers);
    else if (axes->planes == 3)
        turn_layers(tiling, 3, false, count, scratch, layers);
    else if (axes->planes > 1)
        turn_layers(tiling, axes->planes, back, count, scratch, layers);
}
