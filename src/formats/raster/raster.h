/* What TIFF and NPY files have in common: any number of planes, of one size and type, and the way
 * that the file arranges them. A picture and a stack are both read and written as a raster. */
#ifndef SVDIMG_FORMATS_RASTER_RASTER_H
#define SVDIMG_FORMATS_RASTER_RASTER_H

#include "formats/common/job.h"

enum { MAX_PAGE_AXES = 5 };

#define SAMPLE_TYPES "uint8, uint16, int16, float32 or float64"

/* The planes come page by page, each with its samples in order. As an array, the file has the page
 * axes and then (samples, height, width) if it is planar, or else (height, width, samples). */
typedef struct {
    svdimg_format format;
    size_t samples; /* 0 where there is one, and no axis for it */
    bool planar;
    bool inverted;            /* the file has 0 for white, and the planes for black */
    int photometric, extra;   /* TIFF's codes for the samples' meaning, and the first extra one's */
    size_t axes, pages[MAX_PAGE_AXES];
} arrangement;

typedef struct {
    size_t width, height, count;
    svdimg_entry_type type;
    int channels; /* of a frame, which has one more plane if it has alpha */
    bool alpha;
    arrangement order;
    void *const *planes;
} raster;

size_t entry_bytes(svdimg_entry_type type);

static inline bool has_levels(svdimg_entry_type type)
{
    return type == SVDIMG_ENTRIES_UINT8 || type == SVDIMG_ENTRIES_UINT16;
}

static inline size_t page_samples(const arrangement *order)
{
    return max_size(order->samples, 1);
}

static inline size_t frame_planes(const raster *shape)
{
    return (size_t)shape->channels + shape->alpha;
}

static inline bool is_one_picture(const raster *shape)
{
    return has_levels(shape->type) && shape->count == frame_planes(shape);
}

static inline uint8_t *raster_sample(const raster *shape, size_t plane, size_t x, size_t y)
{
    return (uint8_t *)shape->planes[plane] + (y * shape->width + x) * entry_bytes(shape->type);
}

/* Stores it as a metadata item. */
svdimg_status arrangement_keep(svdimg_context *context, const arrangement *order,
                               svdimg_metadata *metadata);

/* False if the metadata has none. */
bool arrangement_find(const svdimg_metadata *metadata, arrangement *order);

/* Gives the raster the metadata's arrangement if that suits its planes, or else a page for each
 * frame. Alpha that was all opaque when it was read gets its place back: the caller then adds that
 * plane, which `alpha` and `count` include. */
void raster_arrange(raster *shape, const svdimg_metadata *metadata);

/* Steps are in bytes. Nothing need be aligned. */
void copy_entries(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count,
                  size_t bytes);
void swap_entries(void *entries, size_t count, size_t bytes);

/* Between `count` pixels of `samples` interleaved entries, and the planes from `plane` on. */
void raster_set_pixels(const raster *shape, size_t plane, size_t samples, size_t x, size_t y,
                       size_t count, const void *pixels);

/* A whole row as a file holds it: interleaved, and with white for 0 again if it was so. */
void raster_get_row(const raster *shape, size_t plane, size_t samples, size_t y, void *pixels);

/* Creates the job's picture, for a raster that is one, and points the raster to its planes.
 * Refuses any other. */
svdimg_status raster_create_picture(picture_job *job, raster *shape,
                                    void *planes[SVDIMG_MAX_CHANNELS + 1]);

#endif
