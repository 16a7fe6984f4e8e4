/* What lies inside metadata items, whichever format carried them. Edits are made in place, so that
 * whatever svdimg doesn't understand, such as a maker's note, stays as it was. */
#ifndef SVDIMG_FORMATS_METADATA_METADATA_H
#define SVDIMG_FORMATS_METADATA_METADATA_H

#include "formats/bytes.h"

/* The keyword under which JPEG and PNM comments are kept. */
#define COMMENT_KEYWORD "Comment"

/* What makes the stored pixels upright: they are mirrored, and then transposed. */
typedef struct {
    bool moves; /* any of the next three holds */
    bool mirrors[2], transposes;
    size_t sides[2]; /* as stored; index 0 is across, and 1 is down */
} picture_turn;

/* ---- All kinds together ---- */

/* Whether the bytes can be an item of that kind. */
bool metadata_is_well_formed(svdimg_metadata_kind kind, byte_reader bytes);

/* Whether one of the items is fit for a file: well formed, and no second where one is allowed. */
bool metadata_is_writable(const svdimg_metadata *metadata, const svdimg_metadata_item *item);

/* Adds an item of a kind that a picture has only one of. A malformed one, or a second that differs
 * from the first, is dropped with a notice. */
svdimg_status keep_item(svdimg_context *context, svdimg_metadata *metadata,
                        svdimg_metadata_kind kind, byte_reader bytes, unsigned *notices);

/* The same for an item that was put together in a buffer, which is freed. An empty one is none. */
svdimg_status keep_buffer(svdimg_context *context, svdimg_metadata *metadata,
                          svdimg_metadata_kind kind, byte_buffer *buffer, unsigned *notices);

svdimg_status keep_text(svdimg_context *context, svdimg_metadata *metadata, byte_reader keyword,
                        byte_reader text);

/* By EXIF's orientation if it has the tag, or else XMP's. An invalid one moves nothing. */
picture_turn metadata_turn(const svdimg_image *image);

/* Describes the pixels as they are after the turn. */
svdimg_status metadata_make_upright(svdimg_context *context, svdimg_metadata *metadata,
                                    picture_turn turn);

/* Removes XMP's claims that a video, a gain map or another picture follows. */
void metadata_forget_extra_pictures(svdimg_metadata *metadata);

/* ---- EXIF ---- */

bool exif_has_header(byte_reader bytes);
/* The tag's value, valid or not; -1 where there is no tag. */
int64_t exif_orientation(const svdimg_bytes *exif);
void exif_make_upright(svdimg_bytes *exif, picture_turn turn);
/* False unless it names colours other than sRGB's. `xy` is as in PNG's cHRM. */
bool exif_colours(const svdimg_bytes *exif, double xy[8], double *gamma);
void exif_mark_srgb(svdimg_bytes *exif);
bool exif_has_location(const svdimg_bytes *exif);

/* ---- XMP ---- */

/* The property's value if it is one digit, or -1. */
int xmp_orientation(const svdimg_bytes *xmp);
void xmp_make_upright(svdimg_bytes *xmp, picture_turn turn);
svdimg_status xmp_turn_regions(svdimg_context *context, svdimg_bytes *xmp, picture_turn turn);
void xmp_forget_extra_pictures(svdimg_bytes *xmp);

/* A JPEG's packet names its extension by the MD5 digest of it, in this many hexadecimal digits. */
enum { XMP_DIGEST_DIGITS = 32 };

/* Where the packet has that digest, or NULL. */
uint8_t *xmp_extension_digest(const svdimg_bytes *xmp);
void xmp_forget_extension(svdimg_bytes *xmp);

/* Appends a packet that holds nothing but a digest of zeros. */
void xmp_append_stub(byte_buffer *out);

/* Appends one packet with the properties of both. The extension may be NULL. Returns false if it
 * had to be left out. */
bool xmp_append_joined(const svdimg_bytes *xmp, const svdimg_bytes *extension, byte_buffer *out);

/* ---- Photoshop image resources, which hold IPTC ---- */

/* Appends them, first wrapping IPTC records that come bare. */
void iptc_append_resources(byte_reader bytes, byte_buffer *out);
void iptc_remove_thumbnails(svdimg_bytes *resources);

#endif
