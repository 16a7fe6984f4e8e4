/* A strip is a run of whole rows of pixels, and one thread's task. Its height depends on the
 * picture alone, so no file depends on the number of threads. */
#ifndef SVDIMG_FORMATS_COMMON_STRIPS_H
#define SVDIMG_FORMATS_COMMON_STRIPS_H

#include "formats/common/job.h"

typedef struct {
    size_t rows; /* of each but the last */
    size_t count, height;
} strip_plan;

typedef struct {
    size_t top, end;
} strip_span;

static inline strip_plan plan_strips(size_t height, size_t rows)
{
    return (strip_plan){min_size(rows, height), divide_up(height, rows), height};
}

static inline strip_span strip_at(strip_plan plan, size_t index)
{
    return (strip_span){index * plan.rows, min_size((index + 1) * plan.rows, plan.height)};
}

/* The bytes that svdimg_image_get_row() fills. */
static inline size_t interleaved_bytes(const svdimg_image *image)
{
    return image->width * (size_t)plane_count(image) * sample_bytes(image->depth);
}

/* Strips that stay in a core's cache. */
static inline strip_plan plan_cached_strips(const svdimg_image *image)
{
    return plan_strips(image->height, divide_up(128 << 10, interleaved_bytes(image)));
}

/* The scratch has room for two interleaved rows. */
typedef svdimg_status row_task(svdimg_image *image, size_t y, const void *argument, void *scratch);
svdimg_status for_each_row(svdimg_context *context, svdimg_image *image, row_task *task,
                           const void *argument);

/* Between 16-bit samples and big-endian bytes, either way, at any alignment. */
void copy_big_endian(const void *from, size_t bytes, void *to);

/* An interleaved row with big-endian samples. The scratch has room for one. */
void get_file_row(const svdimg_image *image, size_t y, void *scratch, uint8_t *row);

/* A copy rounded to `depth`, and composited on white unless it keeps its alpha. */
svdimg_status reduce_samples(svdimg_context *context, const svdimg_image *image, int depth,
                             bool alpha, svdimg_image *reduced);

/* Appends a strip's part of the file to `out`, and sets its `failed` if memory runs out. */
typedef void strip_coder(void *job, size_t index, void *scratch, byte_buffer *out);

/* Codes the strips side by side, and appends them to the file in order. */
svdimg_status append_strips(svdimg_context *context, size_t count, size_t scratch_bytes,
                            strip_coder *coder, void *job, byte_buffer *file);

#endif
