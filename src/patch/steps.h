/* How the quantiser's step changes with a layer's frequency, and from zone to zone.
 * docs/format.md, "Steps". */
#ifndef SVDIMG_PATCH_STEPS_H
#define SVDIMG_PATCH_STEPS_H

#include "patch/tiling.h"

/* Steps, and the factors that change them, are geometric codes. */
enum { STEP_BITS = 9, STEP_LIMIT = 40 << STEP_BITS };

/* Each zone has a coarseness, in quarter octaves. */
enum { COARSENESS_CODE = 1 << (STEP_BITS - 2) };

enum { PROFILE_KNOTS = 7, KNOTS_PER_OCTAVE = 32, FOLLOW_UNIT = 16 };
enum { KNOT_LIMIT = 8 * KNOTS_PER_OCTAVE, FOLLOW_LIMIT = 2 * FOLLOW_UNIT };

/* All zeros give every score the same step. */
typedef struct {
    int32_t knots[PROFILE_KNOTS]; /* for the means, then at rising frequencies */
    int32_t follow, tilt; /* how far steps follow the coarseness, and its change with frequency */
} step_profile;

/* The step's factor has the code `code + follow * coarseness`. */
typedef struct {
    int32_t code, follow;
} layer_step;

/* Of each knot, in 256ths of the highest that a row of pixels can hold. */
extern const int32_t KNOT_FREQUENCIES[PROFILE_KNOTS];

/* One for each layer. */
void profile_steps(const step_profile *profile, const patch_tiling *tiling, layer_step *steps);

SIMD_INLINE float_vector step_factors(layer_step step, const int32_t *coarseness)
{
    int_vector codes;
    memcpy(&codes, coarseness, sizeof codes);
    return (float_vector)((codes * step.follow + step.code + (127 << STEP_BITS))
                          << (23 - STEP_BITS));
}

/* Divides some layers by their factors, so that one step suits all. Returns their sum of squares as
 * they were, and gives their largest magnitude as they are. */
SIMD_DECLARE(float, level_layers,
             (const patch_tiling *tiling, const layer_step *steps, size_t count,
              const int32_t *coarseness, float *layers, float *largest));

#endif
