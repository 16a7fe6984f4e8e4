/* From CMYK to sRGB, through Little CMS. */
#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

#include <lcms2.h>

/* With no transform, it takes the plain formula. */
static svdimg_status convert_row(svdimg_image *inks, size_t y, const void *transform, void *scratch)
{
    svdimg_image light = *inks;
    light.alpha = NULL;
    uint8_t *cmyk = scratch, *rgb = cmyk + 4 * light.width;
    svdimg_image_get_row(inks, y, cmyk);
    if (transform)
        cmsDoTransform((cmsHTRANSFORM)transform, cmyk, rgb, (cmsUInt32Number)light.width);
    for (size_t x = 0; x < light.width && !transform; x++)
        for (size_t c = 0; c < 3; c++)
            rgb[3 * x + c] = (uint8_t)((cmyk[4 * x + c] * cmyk[4 * x + 3] + 127) / 255);
    svdimg_image_set_row(&light, y, rgb);
    return SVDIMG_OK;
}

static cmsHTRANSFORM transform_to_srgb(byte_reader profile)
{
    cmsHPROFILE from = cmsOpenProfileFromMem(profile.data, (cmsUInt32Number)profile.left);
    cmsHPROFILE to = cmsCreate_sRGBProfile();
    /* Without its cache of the last pixel, threads can share a transform. */
    cmsHTRANSFORM transform = from && to ? cmsCreateTransform(from, TYPE_CMYK_8_REV, to, TYPE_RGB_8,
                                                              INTENT_PERCEPTUAL, cmsFLAGS_NOCACHE)
                                         : NULL;
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return transform;
}

svdimg_status convert_cmyk(picture_job *job)
{
    svdimg_image *image = &job->image;
    byte_reader profile = item_of(image, SVDIMG_META_ICC);
    cmsHTRANSFORM transform = profile_is_for(profile, "CMYK") ? transform_to_srgb(profile) : NULL;
    job->notices |= SVDIMG_NOTICE_FROM_CMYK;
    svdimg_status status = for_each_row(job->context, image, convert_row, transform);
    if (transform)
        cmsDeleteTransform(transform);
    else if (profile.left)
        drop_metadata(job);
    metadata_remove(&image->metadata, SVDIMG_META_ICC);
    const svdimg_bytes *exif = svdimg_metadata_find(&image->metadata, SVDIMG_META_EXIF);
    if (exif)
        exif_mark_srgb(exif);
    release(image->alpha);
    image->alpha = NULL;
    return status;
}
