#include "patch/context_weights.h"

#include "base/fitted.h"

/* For the first plane, and for the others. */
static const context_weights FORMAT_1[2][3] = {
    {{23, 6, 16, 29, -20, 14, 21, 26, 6, 4, 8, 10, 4, 0, 0, 13},
     {8, 8, 8, 21, -22, 22, 26, 21, 9, 4, 8, 12, 0, 0, 0, 15},
     {8, 6, 8, 10, -9, 18, 15, 13, 5, 2, 4, 11, 4, 0, 0, 11}},
    {{18, 4, 18, 37, -21, 8, 19, 20, 6, 2, 8, 8, 4, 6, 8, 1},
     {6, 5, 8, 19, -21, 30, 20, 18, 7, 4, 8, 10, -15, 7, 9, 1},
     {8, 5, 7, 12, -6, 20, 11, 11, 4, 2, 6, 9, 5, 6, 7, 0}}};
FITTED context_weights FORMAT_2[2][3] = {
    {{46, 4, 25, 45, -18, -2, 40, 18, 9, 10, 7, 5, 7, 0, 0, 20},
     {19, 10, 8, 28, -25, 14, 29, 40, 17, 10, 10, 17, 5, 0, 0, 16},
     {12, 5, 15, 23, -13, 8, 32, 27, 7, 6, 11, 16, 7, 0, 0, 17}},
    {{14, -1, 26, 59, -12, 16, 25, 8, 10, 7, 12, 6, -4, 9, 21, 5},
     {8, 10, 0, 22, -14, 30, 28, 27, 12, 5, 7, 6, -5, 9, 7, 6},
     {14, 2, 8, 31, -6, 2, 14, 22, 8, 8, 7, 8, 12, 7, -2, 3}}};

/* From a stack's fourth plane on, the planes before are much like it. */
FITTED context_weights LATER_PLANES[3] = {
    {12, -2, 25, 60, -14, 17, 24, 8, 10, 7, 12, 5, -3, 9, 21, 5},
    {6, 8, 1, 21, -12, 31, 27, 27, 12, 4, 6, 4, -7, 10, 5, 6},
    {13, 1, 8, 29, -4, 4, 12, 22, 7, 8, 7, 9, 12, 7, -1, 5}};

const context_weights *plane_weights(const patch_factors *factors, size_t plane)
{
    if (factors->version == 1)
        return FORMAT_1[plane > 0];
    if (plane >= SVDIMG_MAX_CHANNELS)
        return LATER_PLANES;
    return FORMAT_2[plane > 0];
}
