/* ICC profiles, through Little CMS. */
#ifndef SVDIMG_FORMATS_COLOUR_H
#define SVDIMG_FORMATS_COLOUR_H

#include "base/buffer.h"

/* The picture's profile, or NULL. One that is incomplete, or is for another colour model, counts
 * as dropped. */
const svdimg_bytes *fitting_profile(const svdimg_image *image, unsigned *notices);

/* Appends a profile that says what the picture's cICP, gAMA and cHRM say, for a format that lacks
 * them. Appends nothing where they describe sRGB, which is what viewers assume. */
void profile_from_png_chunks(const svdimg_image *image, byte_buffer *profile, unsigned *notices);

/* The same for colours that EXIF alone names, as cameras do for Adobe RGB. Few viewers look there.
 */
void profile_from_exif(const svdimg_image *image, byte_buffer *profile, unsigned *notices);

/* Refuses a picture whose cICP, such as one for HDR, says what no profile can, unless it has a
 * profile as well. */
svdimg_status check_cicp_fits_profile(svdimg_context *context, const svdimg_image *image,
                                      unsigned *notices);

/* The planes and the alpha hold C, M, Y and K, with 0 for full ink. They become sRGB, and the alpha
 * and the profile go. */
svdimg_status convert_cmyk(svdimg_context *context, svdimg_image *image, unsigned *notices);

#endif
