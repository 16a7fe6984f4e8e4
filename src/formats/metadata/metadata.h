/* What lies inside metadata items, whichever format carried them. Edits are made in place, so that
 * whatever svdimg doesn't understand, such as a maker's note, stays as it was. */
#ifndef SVDIMG_FORMATS_METADATA_METADATA_H
#define SVDIMG_FORMATS_METADATA_METADATA_H

#include "formats/common/job.h"

/* The keyword under which JPEG and PNM comments are kept. */
#define COMMENT_KEYWORD "Comment"

/* What makes the stored pixels upright: they are mirrored, and then transposed. */
typedef struct {
    bool moves; /* any of the next three holds */
    bool mirrors[2], transposes;
    size_t sides[2]; /* as stored; index 0 is across, and 1 is down */
} picture_turn;

/* ---- All kinds together ---- */

/* Adds an item to the job's picture. A malformed one is dropped with a notice, and so is a second
 * of any kind but text, if it differs from the first. */
void keep_item(picture_job *job, svdimg_metadata_kind kind, byte_reader bytes);

/* These two free the buffer, and take an empty one for no item. */
void keep_buffer(picture_job *job, svdimg_metadata_kind kind, byte_buffer *buffer);
void keep_comment(picture_job *job, byte_buffer *text);

void keep_text(picture_job *job, byte_reader keyword, byte_reader text);

/* Pixels to the metre, or else only the shape of a pixel. Zeros and squares say nothing. */
void keep_density(picture_job *job, double across, double down, bool in_metres);

/* By EXIF's orientation if it has the tag, or else XMP's. An invalid one moves nothing. */
picture_turn metadata_turn(const svdimg_image *image);

/* Describes the pixels as they are after the turn. XMP's claims that a video, a gain map or another
 * picture follows are removed too. */
svdimg_status metadata_make_upright(svdimg_context *context, svdimg_metadata *metadata,
                                    picture_turn turn);

/* Turns the pixels as the metadata's orientation says, and makes the metadata agree. */
svdimg_status turn_upright(picture_job *job);

/* ---- Colour ---- */

/* Whether it is complete, and for that colour model: "GRAY", "RGB " or "CMYK". */
bool profile_is_for(byte_reader profile, const char *model);

/* Drops a profile that doesn't fit the pixels. Makes one for colours that EXIF alone names, as
 * cameras do for Adobe RGB, since few viewers look there. */
void settle_profile(picture_job *job);

/* For a format that lacks cICP, gAMA and cHRM: makes a profile that says the same, unless there is
 * one or they describe sRGB. Refuses colours that no profile can express, such as HDR. */
svdimg_status profile_from_png_chunks(picture_job *job);

/* The planes and the alpha hold C, M, Y and K, with 0 for full ink. They become sRGB, and the alpha
 * and the profile go. */
svdimg_status convert_cmyk(picture_job *job);

/* ---- EXIF ---- */

bool exif_has_header(byte_reader bytes);
/* The tag's value, valid or not; -1 where there is no tag. */
int64_t exif_orientation(const svdimg_bytes *exif);
void exif_make_upright(svdimg_bytes *exif, picture_turn turn);
/* False unless it names colours other than sRGB's. `xy` is as in PNG's cHRM. */
bool exif_colours(const svdimg_bytes *exif, double xy[8], double *gamma);
void exif_mark_srgb(const svdimg_bytes *exif);
bool exif_has_location(const svdimg_bytes *exif);

/* ---- XMP ---- */

#define RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define ADOBE "http://ns.adobe.com/"

/* The property's value if it is one digit, or -1. */
int xmp_orientation(byte_reader xmp);
svdimg_status xmp_make_upright(svdimg_context *context, svdimg_bytes *packet, picture_turn turn);
svdimg_status xmp_turn_regions(svdimg_context *context, svdimg_bytes *xmp, picture_turn turn);

/* A JPEG's packet names its extension by the MD5 digest of it, in this many hexadecimal digits. */
enum { XMP_DIGEST_DIGITS = 32 };

/* Where the packet has that digest, or NULL. */
uint8_t *xmp_extension_digest(byte_reader xmp);
void xmp_forget_extension(byte_reader xmp);

/* A packet that holds nothing but a digest of zeros. */
#define XMP_STUB                                                                                   \
    "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"" RDF "\">"                        \
    "<rdf:Description rdf:about=\"\" xmlns:xmpNote=\"" ADOBE "xmp/note/\" "                        \
    "xmpNote:HasExtendedXMP=\"00000000000000000000000000000000\"/></rdf:RDF></x:xmpmeta>"

/* Appends the picture's packet, with the properties of its extension, if any, moved in. */
void xmp_append_joined(picture_job *job, byte_buffer *out);

/* ---- Photoshop image resources, which hold IPTC ---- */

/* Makes a resource of IPTC records that come without one. */
void iptc_wrap_bare_records(byte_buffer *bytes);
/* The IPTC records among the resources, or no bytes. */
byte_reader iptc_records(byte_reader resources);
void iptc_remove_thumbnails(svdimg_bytes *resources);

#endif
