#include "formats/common/strips.h"

#include "base/parallel.h"

typedef struct {
    svdimg_image *image;
    row_task *task;
    const void *argument;
} row_loop;

static svdimg_status run_strip(void *job, size_t index, void *scratch)
{
    const row_loop *loop = job;
    strip_span strip = strip_at(plan_cached_strips(loop->image), index);
    for (size_t y = strip.top; y < strip.end; y++)
        TRY(loop->task(loop->image, y, loop->argument, scratch));
    return SVDIMG_OK;
}

svdimg_status for_each_row(svdimg_context *context, svdimg_image *image, row_task *task,
                           const void *argument)
{
    return parallel_for(context, plan_cached_strips(image).count, 2 * interleaved_bytes(image),
                        run_strip, &(row_loop){image, task, argument});
}

void copy_big_endian(const void *restrict from, size_t bytes, void *restrict to)
{
    for (size_t i = 0; i < bytes; i += 2) {
        uint16_t sample;
        memcpy(&sample, (const uint8_t *)from + i, 2);
        sample = htobe16(sample);
        memcpy((uint8_t *)to + i, &sample, 2);
    }
}

void get_file_row(const svdimg_image *image, size_t y, void *scratch, uint8_t *row)
{
    svdimg_image_get_row(image, y, image->depth == 16 ? scratch : row);
    if (image->depth == 16)
        copy_big_endian(scratch, interleaved_bytes(image), row);
}

static svdimg_status reduce_row(svdimg_image *reduced, size_t y, const void *original,
                                void *scratch)
{
    svdimg_pixels wanted = {.channels = plane_count(reduced), .depth = reduced->depth};
    for (int c = 0; c < wanted.channels; c++)
        memcpy(plane_row(reduced, c < reduced->channels ? reduced->planes[c] : reduced->alpha, y),
               converted_row(original, &wanted, c, y, scratch),
               reduced->width * sample_bytes(reduced->depth));
    return SVDIMG_OK;
}

svdimg_status reduce_samples(svdimg_context *context, const svdimg_image *image, int depth,
                             bool alpha, svdimg_image *reduced)
{
    TRY(svdimg_image_create(context, image->width, image->height, image->channels, depth, alpha,
                            reduced));
    return for_each_row(context, reduced, reduce_row, image);
}

enum { STRIPS_PER_THREAD = 12, MAX_BATCH = 128 };

/* A few strips at a time, into buffers that the next few use again. */
typedef struct {
    strip_coder *coder;
    void *job;
    size_t first;
    byte_buffer coded[MAX_BATCH];
} strip_batch;

/* It writes through a copy, since the buffers of other threads share cache lines with this one. */
static svdimg_status code_strip(void *job, size_t index, void *scratch)
{
    strip_batch *batch = job;
    byte_buffer coded = batch->coded[index];
    coded.size = 0;
    batch->coder(batch->job, batch->first + index, scratch, &coded);
    batch->coded[index] = coded;
    return coded.failed ? SVDIMG_OUT_OF_MEMORY : SVDIMG_OK;
}

svdimg_status append_strips(svdimg_context *context, size_t count, size_t scratch_bytes,
                            strip_coder *coder, void *job, byte_buffer *file)
{
    strip_batch batch = {.coder = coder, .job = job};
    size_t most = min_size(STRIPS_PER_THREAD * (size_t)context->settings.threads, MAX_BATCH);
    svdimg_status status = SVDIMG_OK;
    for (; batch.first < count && status == SVDIMG_OK; batch.first += most) {
        size_t size = min_size(most, count - batch.first);
        status = parallel_for(context, size, scratch_bytes, code_strip, &batch);
        for (size_t i = 0; i < size && status == SVDIMG_OK; i++)
            buffer_append(file, batch.coded[i].data, batch.coded[i].size);
    }
    for (size_t i = 0; i < most; i++)
        buffer_free(&batch.coded[i]);
    return status;
}
