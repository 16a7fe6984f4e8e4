/* The steps of reading and writing a TIFF. libtiff knows the structure and the compressions. */
#ifndef SVDIMG_FORMATS_TIFF_TIFF_H
#define SVDIMG_FORMATS_TIFF_TIFF_H

#include "formats/raster/raster.h"
#include "formats/tiff/directory.h"
#include "formats/tiff/libtiff.h"

/* What turns stored samples into those of the planes. */
typedef enum {
    TONES_PLAIN,
    TONES_PALETTE,
    TONES_INKS,  /* CMYK, which goes into the colour and the alpha as convert_cmyk() wants it */
    TONES_YCBCR, /* but for JPEG's, which its decoder converts */
} tiff_tones;

/* A piece is a strip or a tile. */
typedef struct {
    uint64_t offset; /* of its directory */
    raster shape;    /* as if it were the only page */
    tiff_tones tones;
    size_t samples, bits; /* as stored */
    bool planar, tiled, inverted, premultiplied;
    size_t piece_width, piece_height;
} tiff_page;

typedef struct {
    byte_reader file;
    raster shape;
    byte_buffer pages; /* of tiff_page; thumbnails and overviews are none */
    bool has_no_data;
    double no_data;
    unsigned notices;
} tiff_file;

static inline size_t page_count(const tiff_file *tiff)
{
    return tiff->pages.size / sizeof(tiff_page);
}

static inline const tiff_page *page_at(const tiff_file *tiff, size_t index)
{
    return (const tiff_page *)(const void *)tiff->pages.data + index;
}

static inline size_t pieces_across(const tiff_page *page)
{
    return divide_up(page->shape.width, page->piece_width);
}

static inline size_t pieces_in_plane(const tiff_page *page)
{
    return pieces_across(page) * divide_up(page->shape.height, page->piece_height);
}

static inline size_t piece_count(const tiff_page *page)
{
    return pieces_in_plane(page) * (page->planar ? page->samples : 1);
}

static inline size_t piece_row_bytes(const tiff_page *page)
{
    return divide_up(page->piece_width * (page->planar ? 1 : page->samples) * page->bits, 8);
}

static inline bool is_tiff(byte_reader file)
{
    return starts_with(file, LITERAL("II*\0")) || starts_with(file, LITERAL("MM\0*")) ||
           tiff_form_of(file).big_tiff;
}

/* Reads every directory, and no samples. Call tiff_free() even after a failure. */
svdimg_status tiff_survey(svdimg_context *context, byte_reader file, tiff_file *tiff);
void tiff_free(tiff_file *tiff);

/* Describes the page that the stream is at, or refuses it by name. */
svdimg_status tiff_describe_page(svdimg_context *context, const tiff_stream *stream,
                                 tiff_directory tags, bool has_no_data, tiff_page *page);

/* Fills the planes of the file's raster. */
svdimg_status tiff_decode(svdimg_context *context, const tiff_file *tiff);

/* Makes a page's decoded samples mean what those of a picture do. */
svdimg_status tiff_convert_tones(const tiff_file *tiff, size_t page);

/* Adds a page's tags to the job's metadata. */
void tiff_keep_tags(picture_job *job, const tiff_file *tiff, size_t page);

/* Adds tags for the metadata of one of the raster's pages to the list. They point into it and into
 * `values`, which the caller frees. */
enum { TIFF_OWN_VALUES = 4 };
void tiff_list_tags(picture_job *job, const raster *shape, tag_list *list,
                    byte_buffer values[TIFF_OWN_VALUES]);

/* The metadata of page i is that of pages[i], as keep_item() leaves it. `no_data` may be NULL. */
svdimg_status tiff_write_raster(svdimg_context *context, const raster *shape, picture_job *pages,
                                const double *no_data, byte_buffer *file);

#endif
