#include "patch/eye.h"

#include "base/fitted.h"

#include <math.h>

/* In octaves. Fitted to SSIMULACRA 2 and Butteraugli together. */
FITTED float EYE_KNOTS[3][PROFILE_KNOTS] = {{-0.55f, -0.32f, -0.02f, 0.5f, 1.26f, 1.88f, 3},
                                            {0.53f, 0.33f, 0.34f, 0.96f, 1.43f, 3.2f, 3.6f},
                                            {-0.97f, -0.13f, 0.56f, 0.67f, 1.6f, 2.75f, 3.85f}};
FITTED float EYE_FOLLOW[3][2] = {{0.9f, -0.46f}, {-0.22f, 0.85f}, {-0.25f, 0.5f}};

/* The means of small patches hold finer detail of brightness. */
FITTED float SMALL_PATCH_MEANS = 0.33f;

/* As the step doubles from the usual one: the knots' rise for each unit of frequency, and the
 * further rise of the means of brightness and of colour. */
FITTED float EYE_DRIFT[3] = {0.29f, -0.06f, -0.03f};
static const double USUAL_STEP = 4, PIVOT_FREQUENCY = 0.25, MOST_OCTAVES = 2.5;

step_profile eye_profile(double unit, size_t plane, size_t side, double step)
{
    double octaves = fmin(fmax(log2(step / unit / USUAL_STEP), -MOST_OCTAVES), MOST_OCTAVES);
    step_profile profile = {.follow = (int32_t)lroundf(FOLLOW_UNIT * EYE_FOLLOW[plane][0]),
                            .tilt = (int32_t)lroundf(FOLLOW_UNIT * EYE_FOLLOW[plane][1])};
    for (size_t k = 0; k < PROFILE_KNOTS; k++) {
        double drift = EYE_DRIFT[0] * (KNOT_FREQUENCIES[k] / 256.0 - PIVOT_FREQUENCY);
        double knot = EYE_KNOTS[plane][k] + drift * octaves;
        if (k == 0)
            knot +=
                EYE_DRIFT[plane ? 2 : 1] * octaves + (side == 8 && !plane ? SMALL_PATCH_MEANS : 0);
        profile.knots[k] = (int32_t)lround(KNOTS_PER_OCTAVE * knot);
    }
    return profile;
}
