/* Along a Lanczos basis, a vector that captures a stands for Ritz values a (1 - cos t), with t
 * spread evenly from 0 to pi. One above 2a is out of its reach, and its Ritz vector fades there by
 * acosh(value / a - 1) for each step. */
#include "linalg/forecast.h"

#include "linalg/strip.h"

#include <math.h>

enum { BISECTIONS = 10 };

/* Fitted to photos, in units of the last value kept: the shortfall before any fading, and by how
 * much the model overstates the tail. */
static const double FIRST_SHORTFALL = 6, TAIL_EXCESS = 3;

typedef struct {
    double rank, tail;
} cut;

static cut cut_at(basis_energies basis, float value)
{
    cut found = {0, basis.uncaptured - TAIL_EXCESS * value};
    for (size_t i = 0; i < basis.size; i++) {
        float cosine = fmaxf(1 - value / basis.captured[i], -1), angle = acosf(cosine);
        found.rank += 1 - angle / M_PI;
        found.tail += basis.captured[i] * (angle - sqrtf(1 - cosine * cosine)) / M_PI;
    }
    return found;
}

double forecast_shortfall(basis_energies basis, size_t rank, double tail)
{
    float low = INFINITY, high = 0, value = 0;
    for (size_t i = 0; i < basis.size; i++) {
        low = fminf(low, basis.captured[i]);
        high = fmaxf(high, 2 * basis.captured[i]);
    }
    if (low <= 1e-12f * high) /* the matrix has no more to give */
        return 0;
    cut found = {0};
    for (int i = 0; i < BISECTIONS; i++) {
        value = sqrtf(low) * sqrtf(high);
        found = cut_at(basis, value);
        *((rank ? found.rank > (double)rank : found.tail < tail) ? &low : &high) = value;
    }
    double fading = 0;
    for (size_t i = 0; i < basis.size; i++)
        fading += acoshf(fmaxf(value / basis.captured[i] - 1, 1)) / BLOCK;
    return FIRST_SHORTFALL * exp(-2 * fading) * value / fmax(found.tail, value);
}
