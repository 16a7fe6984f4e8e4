#include "formats/colour.h"

#include "base/context.h"
#include "base/parallel.h"
#include "formats/bytes.h"
#include "formats/metadata/metadata.h"
#include "formats/strips.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>

/* Places in a profile's header. */
enum { ICC_MODEL = 16, ICC_DATE = 24, ICC_MAGIC = 36, ICC_HEADER_BYTES = 128 };

static bool profile_is_for(const svdimg_bytes *profile, const char *model)
{
    byte_reader header = reader_of_bytes(profile);
    return profile->size >= ICC_HEADER_BYTES && read_big_endian(&header, 4) <= profile->size &&
           memcmp(profile->data + ICC_MAGIC, "acsp", 4) == 0 &&
           memcmp(profile->data + ICC_MODEL, model, 4) == 0;
}

const svdimg_bytes *fitting_profile(const svdimg_image *image, unsigned *notices)
{
    const svdimg_bytes *profile = svdimg_metadata_find(&image->metadata, SVDIMG_META_ICC);
    if (!profile || profile_is_for(profile, image->channels == 1 ? "GRAY" : "RGB "))
        return profile;
    *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    return NULL;
}

/* ---- From PNG's colour chunks to a profile ---- */

typedef struct {
    double xy[8]; /* of white, red, green and blue, as in cHRM */
} gamut;

/* ICC's curve: light = (a x + b)^gamma from x = d on, and c x below. */
typedef struct {
    double gamma_abcd[5];
} transfer;

static const gamut SRGB_GAMUT = {{0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06}};
static const transfer SRGB_TRANSFER = {{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}};

static transfer power_law(double gamma)
{
    return (transfer){{gamma, 1, 0, 0, 0}};
}

/* The codes of ITU-T H.273. One that is not here gives zeros. */
static gamut coded_gamut(uint64_t code)
{
    switch (code) {
    case 1:
    case 2: /* not stated */
        return SRGB_GAMUT;
    case 5: /* PAL */
        return (gamut){{0.3127, 0.3290, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06}};
    case 6: /* NTSC */
    case 7:
        return (gamut){{0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070}};
    case 9: /* BT.2020 */
        return (gamut){{0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046}};
    case 11: /* DCI-P3 */
        return (gamut){{0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}};
    case 12: /* Display P3 */
        return (gamut){{0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}};
    default:
        return (gamut){{0}};
    }
}

static transfer coded_transfer(uint64_t code)
{
    switch (code) {
    case 1: /* BT.709, and the standards that repeat it */
    case 6:
    case 14:
    case 15:
        return (transfer){{1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081}};
    case 4:
        return power_law(2.2);
    case 5:
        return power_law(2.8);
    case 8:
        return power_law(1);
    case 2: /* not stated */
    case 13:
        return SRGB_TRANSFER;
    default:
        return power_law(0);
    }
}

static byte_reader chunk_of(const svdimg_image *image, svdimg_metadata_kind kind)
{
    const svdimg_bytes *body = svdimg_metadata_find(&image->metadata, kind);
    return body ? reader_of_bytes(body) : reader_of(NULL, 0);
}

/* cICP overrides sRGB, which overrides gAMA and cHRM. False where no profile can say the same. */
static bool read_chunks(const svdimg_image *image, gamut *colours, transfer *curve)
{
    byte_reader codes = chunk_of(image, SVDIMG_META_CICP);
    byte_reader gamma = chunk_of(image, SVDIMG_META_GAMMA);
    byte_reader points = chunk_of(image, SVDIMG_META_CHROMATICITIES);
    *colours = SRGB_GAMUT;
    *curve = SRGB_TRANSFER;
    if (codes.left) {
        *colours = coded_gamut(read_big_endian(&codes, 1));
        *curve = coded_transfer(read_big_endian(&codes, 1));
        if (!starts_with(codes, LITERAL("\0\1"))) /* RGB, in the full range */
            return false;
    } else if (!chunk_of(image, SVDIMG_META_SRGB).left) {
        double exponent = (double)read_big_endian(&gamma, 4) / 1e5;
        /* Programs write 1/2.2 to mean sRGB. */
        if (exponent > 0 && fabs(exponent * 2.2 - 1) > 0.01)
            *curve = power_law(1 / exponent);
        for (size_t i = 0; i < COUNT_OF(colours->xy) && points.left; i++)
            colours->xy[i] = (double)read_big_endian(&points, 4) / 1e5;
    }
    return colours->xy[1] > 0 && curve->gamma_abcd[0] > 0;
}

svdimg_status check_cicp_fits_profile(svdimg_context *context, const svdimg_image *image,
                                      unsigned *notices)
{
    enum { TRANSFER_PQ = 16, TRANSFER_HLG = 18 };
    byte_reader codes = chunk_of(image, SVDIMG_META_CICP);
    gamut colours;
    transfer curve;
    if (codes.left != 4 || read_chunks(image, &colours, &curve))
        return SVDIMG_OK;
    /* A profile beside the codes is their author's own stand-in for them. */
    *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    if (fitting_profile(image, notices))
        return SVDIMG_OK;
    const uint8_t *code = codes.data;
    const char *cause = code[1] == TRANSFER_PQ || code[1] == TRANSFER_HLG ? "HDR"
                        : code[3] == 0                                    ? "narrow-range"
                                                                          : "unusual";
    return FAIL(context, SVDIMG_UNSUPPORTED,
                "a JPEG would show this picture's %s colours (cICP %d/%d/%d/%d) wrongly; write a "
                "PNG instead",
                cause, code[0], code[1], code[2], code[3]);
}

static bool is_srgb(const gamut *colours, const transfer *curve, int channels)
{
    for (size_t i = 0; i < COUNT_OF(colours->xy) && channels == 3; i++)
        if (fabs(colours->xy[i] - SRGB_GAMUT.xy[i]) > 0.001)
            return false;
    return curve->gamma_abcd[0] == SRGB_TRANSFER.gamma_abcd[0] && curve->gamma_abcd[2] > 0;
}

static cmsHPROFILE build_profile(cmsContext library, const gamut *colours, const transfer *curve,
                                 int channels)
{
    const double *xy = colours->xy;
    cmsCIExyY white = {xy[0], xy[1], 1};
    cmsCIExyYTRIPLE primaries = {{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
    cmsToneCurve *tone = cmsBuildParametricToneCurve(library, 4, curve->gamma_abcd);
    if (!tone)
        return NULL;
    cmsToneCurve *tones[] = {tone, tone, tone};
    cmsHPROFILE profile = channels == 1
                              ? cmsCreateGrayProfileTHR(library, cmsD50_xyY(), tone)
                              : cmsCreateRGBProfileTHR(library, &white, &primaries, tones);
    cmsFreeToneCurve(tone);
    return profile;
}

static bool append_profile(cmsHPROFILE profile, byte_buffer *out)
{
    cmsUInt32Number size = 0;
    if (!cmsSaveProfileToMem(profile, NULL, &size))
        return false;
    uint8_t *room = buffer_reserve(out, size);
    if (!room || !cmsSaveProfileToMem(profile, room, &size))
        return false;
    /* Dated 1 January 2000, so that one picture always gives one file. */
    static const uint8_t DATE[12] = {2000 >> 8, 2000 & 0xff, 0, 1, 0, 1};
    memcpy(room + ICC_DATE, DATE, sizeof DATE);
    out->size += size;
    return true;
}

/* False if memory runs out, or the primaries span no colours. */
static bool append_made_profile(const gamut *colours, const transfer *curve, int channels,
                                byte_buffer *out)
{
    cmsContext library = cmsCreateContext(NULL, NULL);
    cmsHPROFILE built = library ? build_profile(library, colours, curve, channels) : NULL;
    bool made = built && append_profile(built, out);
    if (built)
        cmsCloseProfile(built);
    if (library)
        cmsDeleteContext(library);
    return made;
}

void profile_from_png_chunks(const svdimg_image *image, byte_buffer *profile, unsigned *notices)
{
    gamut colours;
    transfer curve;
    bool expressible = read_chunks(image, &colours, &curve);
    if (expressible && is_srgb(&colours, &curve, image->channels))
        return;
    if (!expressible || !append_made_profile(&colours, &curve, image->channels, profile))
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
}

void profile_from_exif(const svdimg_image *image, byte_buffer *profile, unsigned *notices)
{
    for (svdimg_metadata_kind kind = SVDIMG_META_ICC; kind <= SVDIMG_META_CICP; kind++)
        if (svdimg_metadata_find(&image->metadata, kind))
            return;
    const svdimg_bytes *exif = svdimg_metadata_find(&image->metadata, SVDIMG_META_EXIF);
    gamut colours;
    transfer curve = power_law(1);
    if (exif && image->channels == 3 && exif_colours(exif, colours.xy, &curve.gamma_abcd[0]) &&
        !append_made_profile(&colours, &curve, image->channels, profile))
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
}

/* ---- From CMYK to sRGB ---- */

typedef struct {
    svdimg_image *inks;
    strip_plan strips;
    cmsHTRANSFORM transform; /* NULL for the plain formula */
} cmyk_job;

static svdimg_status convert_strip(void *argument, size_t index, void *scratch)
{
    const cmyk_job *job = argument;
    svdimg_image light = *job->inks;
    light.alpha = NULL;
    uint8_t *cmyk = scratch, *rgb = cmyk + 4 * light.width;
    strip_span strip = strip_at(job->strips, index);
    for (size_t y = strip.top; y < strip.end; y++) {
        svdimg_image_get_row(job->inks, y, cmyk);
        if (job->transform)
            cmsDoTransform(job->transform, cmyk, rgb, (cmsUInt32Number)light.width);
        else
            for (size_t x = 0; x < light.width; x++)
                for (size_t c = 0; c < 3; c++)
                    rgb[3 * x + c] = (uint8_t)((cmyk[4 * x + c] * cmyk[4 * x + 3] + 127) / 255);
        svdimg_image_set_row(&light, y, rgb);
    }
    return SVDIMG_OK;
}

static cmsHTRANSFORM transform_to_srgb(cmsContext library, const svdimg_bytes *profile)
{
    if (!profile_is_for(profile, "CMYK"))
        return NULL;
    cmsHPROFILE from =
        cmsOpenProfileFromMemTHR(library, profile->data, (cmsUInt32Number)profile->size);
    cmsHPROFILE to = cmsCreate_sRGBProfileTHR(library);
    /* Without its cache of the last pixel, threads can share a transform. */
    cmsHTRANSFORM transform =
        from && to ? cmsCreateTransformTHR(library, from, TYPE_CMYK_8_REV, to, TYPE_RGB_8,
                                           INTENT_PERCEPTUAL, cmsFLAGS_NOCACHE)
                   : NULL;
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return transform;
}

svdimg_status convert_cmyk(svdimg_context *context, svdimg_image *image, unsigned *notices)
{
    cmsContext library = cmsCreateContext(NULL, NULL);
    if (!library)
        return FAIL_MEMORY(context);
    const svdimg_bytes *profile = svdimg_metadata_find(&image->metadata, SVDIMG_META_ICC);
    cmyk_job job = {image, plan_cached_strips(image->height, interleaved_bytes(image)),
                    profile ? transform_to_srgb(library, profile) : NULL};
    *notices |= SVDIMG_NOTICE_FROM_CMYK;
    if (profile && !job.transform)
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    svdimg_status status =
        parallel_for(context, job.strips.count, (4 + 3) * image->width, convert_strip, &job);
    if (job.transform)
        cmsDeleteTransform(job.transform);
    cmsDeleteContext(library);
    metadata_remove(&image->metadata, SVDIMG_META_ICC);
    const svdimg_bytes *exif = svdimg_metadata_find(&image->metadata, SVDIMG_META_EXIF);
    if (exif)
        exif_mark_srgb(&(svdimg_bytes){exif->data, exif->size});
    release(image->alpha);
    image->alpha = NULL;
    return status;
}
