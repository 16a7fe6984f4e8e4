/* What TIFF and NPY files have in common: any number of planes, of one size and type, and the way
 * that the file arranges them. A picture and a stack are both read and written as a raster. */
#ifndef SVDIMG_FORMATS_RASTER_RASTER_H
#define SVDIMG_FORMATS_RASTER_RASTER_H

#include "formats/common/job.h"
#include "stack/samples.h"

#define SAMPLE_TYPES "uint8, uint16, int16, float32 or float64"

/* The planes come page by page, each with its samples in order. As an array, the file has the shape
 * (pages, samples, height, width) if it is planar, or else (pages, height, width, samples). */
typedef struct {
    svdimg_format format;
    size_t pages, samples; /* 0 where there is one, and no axis for it */
    bool planar;
    bool inverted;          /* the file has 0 for white, and the planes have it for black */
    int photometric, extra; /* TIFF's codes for the samples' meaning, and the first extra one's */
} file_order;

typedef struct {
    size_t width, height, count;
    svdimg_entry_type type;
    int channels; /* of a frame, which has one more plane if it has alpha */
    bool alpha;
    file_order order;
    void **planes;
    ptrdiff_t row_stride, column_stride; /* in bytes */
} raster;

static inline size_t page_samples(const file_order *order)
{
    return max_size(order->samples, 1);
}

static inline size_t order_planes(const file_order *order)
{
    return max_size(order->pages, 1) * page_samples(order);
}

static inline size_t frame_planes(const raster *shape)
{
    return (size_t)shape->channels + shape->alpha;
}

static inline size_t raster_frames(const raster *shape)
{
    return shape->count / frame_planes(shape);
}

static inline uint8_t *raster_sample(const raster *shape, size_t plane, size_t x, size_t y)
{
    return (uint8_t *)shape->planes[plane] + (ptrdiff_t)y * shape->row_stride +
           (ptrdiff_t)x * shape->column_stride;
}

/* These two point the raster to the samples, and describe them. They leave its order as it is. A
 * picture's raster has room for an alpha plane. raster_free() frees the list of planes. */
svdimg_status raster_of_picture(svdimg_context *context, const svdimg_image *image, raster *shape);
svdimg_status raster_of_stack(svdimg_context *context, const svdimg_stack *stack, raster *shape);
void raster_free(raster *shape);

/* Steps are in bytes. Nothing need be aligned. */
void copy_entries(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count,
                  size_t bytes);
void swap_entries(void *entries, size_t count, size_t bytes);

/* Copies `count` pixels of `samples` interleaved entries to the planes from `plane` on. */
void raster_set_pixels(const raster *shape, size_t plane, size_t samples, size_t x, size_t y,
                       size_t count, const void *pixels);

/* A whole row as a file holds it: interleaved, and with 0 for white again if it was so. */
void raster_get_row(const raster *shape, size_t plane, size_t samples, size_t y, void *pixels);

/* ---- The order, as the metadata item SVDIMG_META_ARRANGEMENT ---- */

svdimg_status order_keep(svdimg_context *context, const file_order *order,
                         svdimg_metadata *metadata);

/* False if the metadata has none. */
bool order_find(const svdimg_metadata *metadata, file_order *order);

/* Whether a file in that order can hold the raster's planes. */
bool order_suits(const file_order *order, const raster *shape);

/* A page for each frame, or one page of them all if they are to come last. */
file_order plain_order(const raster *shape, svdimg_format format, svdimg_arrangement arrangement);

#endif
