/* Principal axes leave the least error when cut short, but the energy that sets them lies in a few
 * low frequencies. The bits lie in all, so a turn among the axes that are kept saves some. */
#ifndef SVDIMG_STACK_TURNING_H
#define SVDIMG_STACK_TURNING_H

#include "stack/probes.h"

/* Fills an orthogonal matrix, whose rows mix the planes into ones that take fewer bits at this
 * step, the costliest first. It fails only for lack of memory. */
svdimg_status find_turn(probe_rows planes, double step, float *turn);

#endif
