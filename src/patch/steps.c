#include "patch/steps.h"

const int32_t KNOT_FREQUENCIES[PROFILE_KNOTS] = {0, 16, 32, 64, 128, 256, 384};

enum {
    KNOT_CODE = (1 << STEP_BITS) / KNOTS_PER_OCTAVE,
    FOLLOW_CODE = COARSENESS_CODE / FOLLOW_UNIT
};

void profile_steps(const step_profile *profile, const patch_tiling *tiling, layer_step *steps)
{
    for (size_t layer = 0; layer < layer_count(tiling); layer++) {
        int32_t across = tiling->frequencies[layer].across, down = tiling->frequencies[layer].down;
        int32_t radius =
            (int32_t)(__builtin_sqrt(across * across + down * down) * 256 / (double)tiling->side);
        size_t k = 0;
        while (KNOT_FREQUENCIES[k + 1] <= radius)
            k++;
        int32_t past = radius - KNOT_FREQUENCIES[k];
        int32_t span = KNOT_FREQUENCIES[k + 1] - KNOT_FREQUENCIES[k];
        int32_t rise = KNOT_CODE * (profile->knots[k + 1] - profile->knots[k]);
        steps[layer] = (layer_step){
            KNOT_CODE * profile->knots[k] + (rise * past * (256 / span) >> 8),
            FOLLOW_CODE * profile->follow + (FOLLOW_CODE * profile->tilt * radius >> 8)};
    }
}
