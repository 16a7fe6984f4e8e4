#include "patch/eye.h"

#include "base/fitted.h"

#include <math.h>

/* In octaves. Fitted to SSIMULACRA 2 and Butteraugli together. */
FITTED float EYE_KNOTS[3][PROFILE_KNOTS] = {{-0.375f, -0.03f, 0.07f, 0.5f, 1.28f, 1.98f, 3.3f},
                                            {0.07f, 0.22f, 0.35f, 0.94f, 1.41f, 2.9f, 4.4f},
                                            {-0.72f, 0, 0.43f, 0.69f, 1.33f, 2.44f, 3.6f}};
FITTED float EYE_FOLLOW[3][2] = {{1.145f, -0.58f}, {-0.095f, 0.74f}, {0.045f, 0.74f}};

/* The means of small patches hold finer detail. */
FITTED float SMALL_PATCH_MEANS[3] = {0.15f, 0, 0};

/* As the step doubles from the usual one: the knots' rise for each unit of frequency, those of the
 * means of brightness and of colour, and the change in following. */
FITTED float EYE_DRIFT[4] = {0.41f, -0.17f, 0.24f, -0.07f};
static const double USUAL_STEP = 4, PIVOT_FREQUENCY = 0.25, MOST_OCTAVES = 2.5;

step_profile eye_profile(double unit, size_t plane, size_t side, double step)
{
    double octaves = fmin(fmax(log2(step / unit / USUAL_STEP), -MOST_OCTAVES), MOST_OCTAVES);
    double strength = FOLLOW_UNIT * (1 + EYE_DRIFT[3] * octaves);
    step_profile profile = {.follow = (int32_t)lround(strength * EYE_FOLLOW[plane][0]),
                            .tilt = (int32_t)lround(strength * EYE_FOLLOW[plane][1])};
    for (size_t k = 0; k < PROFILE_KNOTS; k++) {
        double drift = EYE_DRIFT[0] * (KNOT_FREQUENCIES[k] / 256.0 - PIVOT_FREQUENCY);
        double knot = EYE_KNOTS[plane][k] + drift * octaves;
        if (k == 0)
            knot += EYE_DRIFT[plane ? 2 : 1] * octaves + (side == 8 ? SMALL_PATCH_MEANS[plane] : 0);
        profile.knots[k] = (int32_t)lround(KNOTS_PER_OCTAVE * knot);
    }
    return profile;
}
