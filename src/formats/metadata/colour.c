/* ICC profiles: which of them fit a picture, and making one from colours named in another way. */
#include "formats/metadata/metadata.h"

#include <lcms2.h>
#include <math.h>

/* Places in a profile's header. */
enum { ICC_MODEL = 16, ICC_DATE = 24, ICC_MAGIC = 36, ICC_HEADER_BYTES = 128 };

typedef struct {
    double xy[8];    /* of white, red, green and blue, as in cHRM */
    double curve[5]; /* gamma, a, b, c, d: light = (a x + b)^gamma from x = d on, and c x below */
} colour_space;

#define D65 0.3127, 0.3290
#define BT709_CURVE 1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081

/* By the codes of ITU-T H.273. Those that no profile can express are zeros. */
enum { SRGB_GAMUT = 1, NOT_STATED = 2, SRGB_CURVE = 13, PQ_CURVE = 16, HLG_CURVE = 18, CODES = 16 };
static const double GAMUTS[CODES][8] = {
    [SRGB_GAMUT] = {D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06},
    [5] = {D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06},                 /* PAL */
    [6] = {D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070},           /* NTSC */
    [7] = {D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070},           /* SMPTE 240 */
    [9] = {D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046},           /* BT.2020 */
    [11] = {0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060}, /* DCI-P3 */
    [12] = {D65, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060},          /* Display P3 */
};
static const double CURVES[CODES][5] = {
    [1] = {BT709_CURVE},  [4] = {2.2, 1},
    [5] = {2.8, 1},       [6] = {BT709_CURVE},
    [8] = {1, 1},         [SRGB_CURVE] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045},
    [14] = {BT709_CURVE}, [15] = {BT709_CURVE},
};

bool profile_is_for(byte_reader profile, const char *model)
{
    byte_reader header = profile;
    return profile.left >= ICC_HEADER_BYTES && read_big_endian(&header, 4) <= profile.left &&
           memcmp(profile.data + ICC_MAGIC, "acsp", 4) == 0 &&
           memcmp(profile.data + ICC_MODEL, model, 4) == 0;
}

static colour_space coded_space(size_t gamut, size_t curve)
{
    colour_space space = {0};
    if (gamut < CODES && curve < CODES) {
        memcpy(space.xy, GAMUTS[gamut == NOT_STATED ? SRGB_GAMUT : gamut], sizeof space.xy);
        memcpy(space.curve, CURVES[curve == NOT_STATED ? SRGB_CURVE : curve], sizeof space.curve);
    }
    return space;
}

/* cICP overrides sRGB, which overrides gAMA and cHRM. */
static colour_space space_of_chunks(const svdimg_image *image)
{
    const uint8_t *codes = item_of(image, SVDIMG_META_CICP).data;
    if (codes) /* the last two must say RGB, in the full range */
        return codes[2] == 0 && codes[3] == 1 ? coded_space(codes[0], codes[1]) : coded_space(0, 0);
    colour_space space = coded_space(SRGB_GAMUT, SRGB_CURVE);
    if (item_of(image, SVDIMG_META_SRGB).left)
        return space;
    byte_reader gamma = item_of(image, SVDIMG_META_GAMMA);
    byte_reader points = item_of(image, SVDIMG_META_CHROMATICITIES);
    double exponent = (double)read_big_endian(&gamma, 4) / 1e5;
    if (exponent > 0 && fabs(exponent * 2.2 - 1) > 0.01) /* programs write 1/2.2 to mean sRGB */
        memcpy(space.curve, (double[5]){1 / exponent, 1}, sizeof space.curve);
    for (size_t i = 0; points.left; i++)
        space.xy[i] = (double)read_big_endian(&points, 4) / 1e5;
    return space;
}

static bool is_srgb(const colour_space *space, int channels)
{
    for (size_t i = 0; i < COUNT_OF(space->xy) && channels == 3; i++)
        if (fabs(space->xy[i] - GAMUTS[SRGB_GAMUT][i]) > 0.001)
            return false;
    return space->curve[0] == CURVES[SRGB_CURVE][0] && space->curve[2] > 0;
}

static void keep_profile_of(picture_job *job, const colour_space *space)
{
    /* 1 January 2000 replaces today's date, so that one picture always gives one file. */
    static const uint8_t DATE[12] = {2000 >> 8, 2000 & 0xff, 0, 1, 0, 1};
    const double *xy = space->xy;
    cmsCIExyY white = {xy[0], xy[1], 1};
    cmsCIExyYTRIPLE primaries = {{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
    cmsToneCurve *tone = cmsBuildParametricToneCurve(NULL, 4, space->curve);
    cmsHPROFILE profile = NULL;
    if (tone && job->image.channels == 1)
        profile = cmsCreateGrayProfile(cmsD50_xyY(), tone);
    else if (tone)
        profile = cmsCreateRGBProfile(&white, &primaries, (cmsToneCurve *[]){tone, tone, tone});
    uint8_t bytes[2048];
    cmsUInt32Number size = 0; /* only a call with no memory sets it */
    bool saved = profile && cmsSaveProfileToMem(profile, NULL, &size) && size <= sizeof bytes &&
                 cmsSaveProfileToMem(profile, bytes, &size);
    memcpy(bytes + ICC_DATE, DATE, sizeof DATE);
    keep_item(job, SVDIMG_META_ICC, reader_of(bytes, saved ? size : 0));
    if (profile)
        cmsCloseProfile(profile);
    cmsFreeToneCurve(tone);
}

void settle_profile(picture_job *job)
{
    svdimg_image *image = &job->image;
    byte_reader profile = item_of(image, SVDIMG_META_ICC);
    if (profile.left && !profile_is_for(profile, image->channels == 1 ? "GRAY" : "RGB ")) {
        metadata_remove(&image->metadata, SVDIMG_META_ICC);
        drop_metadata(job);
    }
    for (svdimg_metadata_kind kind = SVDIMG_META_ICC; kind <= SVDIMG_META_CICP; kind++)
        if (item_of(image, kind).left)
            return;
    const svdimg_bytes *exif = svdimg_metadata_find(&image->metadata, SVDIMG_META_EXIF);
    colour_space space = {.curve = {1, 1}};
    if (exif && image->channels == 3 && exif_colours(exif, space.xy, &space.curve[0]))
        keep_profile_of(job, &space);
}

svdimg_status profile_from_png_chunks(picture_job *job)
{
    const uint8_t *code = item_of(&job->image, SVDIMG_META_CICP).data;
    colour_space space = space_of_chunks(&job->image);
    bool expressible = space.xy[1] > 0 && space.curve[0] > 0;
    bool has_profile = item_of(&job->image, SVDIMG_META_ICC).left;
    if (!expressible)
        drop_metadata(job);
    else if (!has_profile && !is_srgb(&space, job->image.channels))
        keep_profile_of(job, &space);
    /* Whoever wrote a profile beside such codes meant it for viewers that don't know them. */
    if (expressible || has_profile || !code)
        return SVDIMG_OK;
    const char *cause = code[1] == PQ_CURVE || code[1] == HLG_CURVE ? "HDR"
                        : code[3] == 0                              ? "narrow-range"
                                                                    : "unusual";
    return FAIL(
        job->context, SVDIMG_UNSUPPORTED,
        "only PNG can describe this picture's %s colours (cICP %d/%d/%d/%d); write a PNG instead",
        cause, code[0], code[1], code[2], code[3]);
}
