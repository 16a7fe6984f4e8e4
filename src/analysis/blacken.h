/* Keeps what transparency hides out of files that are made for sharing. A pixel counts as hidden
 * if its alpha is 0 at the 8 bits that a screen shows. */
#ifndef SVDIMG_ANALYSIS_BLACKEN_H
#define SVDIMG_ANALYSIS_BLACKEN_H

#include "svdimg.h"

/* Whether any hidden pixel is other than black. */
bool hides_colour(const svdimg_image *image);

void blacken_hidden(svdimg_image *image);

#endif
