/* The visible pixels are averaged into a picture of half the size, whose own hidden pixels are
 * filled in the same way. Enlarged again, it supplies the values that are missing. */
#include "codec/hidden.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/scoped.h"
#include "base/sizes.h"
#include "image/image.h"

#include <string.h>

typedef struct {
    svdimg_image *full, half;
} picture_pair;

static svdimg_status shrink_row(void *argument, size_t y, void *scratch)
{
    (void)scratch;
    const svdimg_image *full = ((picture_pair *)argument)->full,
                       *half = &((picture_pair *)argument)->half;
    for (size_t x = 0; x < half->width; x++) {
        int sums[SVDIMG_MAX_CHANNELS] = {0}, visible = 0;
        for (size_t corner = 0; corner < 4; corner++) {
            size_t at = min_size(2 * y + corner / 2, full->height - 1) * full->width +
                        min_size(2 * x + corner % 2, full->width - 1);
            if (is_hidden(full, at))
                continue;
            visible++;
            for (int c = 0; c < full->channels; c++)
                sums[c] += sample_at(full->planes[c], full->depth, at);
        }
        sample_set(half->alpha, half->depth, y * half->width + x, visible);
        for (int c = 0; c < half->channels; c++)
            sample_set(half->planes[c], half->depth, y * half->width + x,
                       visible ? (sums[c] + visible / 2) / visible : 0);
    }
    return SVDIMG_OK;
}

/* Of the two pixels of the half picture between which this one lies, the further. */
static size_t further(size_t index, size_t half_size)
{
    return index % 2 ? min_size(index / 2 + 1, half_size - 1) : index / 2 - (index > 0);
}

static svdimg_status enlarge_row(void *argument, size_t y, void *scratch)
{
    (void)scratch;
    const svdimg_image *full = ((picture_pair *)argument)->full,
                       *half = &((picture_pair *)argument)->half;
    int depth = full->depth;
    for (int c = 0; c < full->channels; c++) {
        const void *near = plane_row(half, half->planes[c], y / 2);
        const void *far = plane_row(half, half->planes[c], further(y, half->height));
        for (size_t x = 0; x < full->width; x++) {
            if (!is_hidden(full, y * full->width + x))
                continue;
            size_t beside = further(x, half->width);
            int sum = 9 * sample_at(near, depth, x / 2) + 3 * sample_at(near, depth, beside) +
                      3 * sample_at(far, depth, x / 2) + sample_at(far, depth, beside);
            sample_set(full->planes[c], depth, y * full->width + x, (sum + 8) / 16);
        }
    }
    return SVDIMG_OK;
}

svdimg_status fill_hidden(svdimg_context *context, const svdimg_image *image, svdimg_image *filled)
{
    enum { MOST_HALVINGS = 16 };
    TRY(svdimg_image_create(context, image->width, image->height, image->channels, image->depth,
                            true, filled));
    memcpy(filled->alpha, image->alpha, plane_bytes(image));
    for (int c = 0; c < image->channels; c++)
        memcpy(filled->planes[c], image->planes[c], plane_bytes(image));

    picture_pair pairs[MOST_HALVINGS];
    size_t count = 0;
    svdimg_status status;
    svdimg_image *full = filled;
    do {
        picture_pair *pair = &pairs[count++];
        pair->full = full;
        status = svdimg_image_create(context, divide_up(full->width, 2), divide_up(full->height, 2),
                                     full->channels, full->depth, true, &pair->half);
        if (status == SVDIMG_OK)
            status = parallel_for(context, pair->half.height, 0, shrink_row, pair);
        full = &pair->half;
    } while (status == SVDIMG_OK && full->width * full->height > 1);
    while (count-- > 0) {
        if (status == SVDIMG_OK)
            status =
                parallel_for(context, pairs[count].full->height, 0, enlarge_row, &pairs[count]);
        svdimg_image_free(&pairs[count].half);
    }
    return status;
}

svdimg_status fill_hidden_frames(svdimg_context *context, const svdimg_stack *stack,
                                 svdimg_stack *filled, double *visible)
{
    TRY(svdimg_stack_create(context, stack->frames, stack->width, stack->height, stack->channels,
                            stack->type, filled));
    for (size_t frame = 0; frame < stack->frames; frame++) {
        SCOPED(svdimg_image_free) svdimg_image image = {0}, copy = {0};
        TRY(svdimg_stack_frame(context, stack, frame, &image));
        TRY(fill_hidden(context, &image, &copy));
        TRY(svdimg_stack_set_frame(context, filled, frame, &copy));
        visible[frame] = (double)max_size(visible_pixels(&image, &image), 1) /
                         (double)(stack->width * stack->height);
    }
    return SVDIMG_OK;
}
