/* Turning pixels by an EXIF orientation. */
#include "base/parallel.h"
#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

/* A transposition reads down columns, so it goes by squares that stay in the cache. */
enum { TILE_SIDE = 64 };

/* The upright sample (x, y) is the stored one at origin + x steps[0] + y steps[1]. */
typedef struct {
    const svdimg_image *upright;
    ptrdiff_t origin, steps[2];
    void *from, *to;
} plane_turn;

static svdimg_status turn_strip(void *job, size_t index, void *scratch)
{
    (void)scratch;
    const plane_turn turn = *(plane_turn *)job;
    size_t width = turn.upright->width;
    int depth = turn.upright->depth;
    strip_span strip = strip_at(plan_strips(turn.upright->height, TILE_SIDE), index);
    for (size_t left = 0; left < width; left += TILE_SIDE)
        for (size_t y = strip.top; y < strip.end; y++) {
            ptrdiff_t at =
                turn.origin + (ptrdiff_t)left * turn.steps[0] + (ptrdiff_t)y * turn.steps[1];
#pragma GCC unroll 8
            for (size_t x = left; x < min_size(left + TILE_SIDE, width); x++, at += turn.steps[0])
                sample_set(turn.to, depth, y * width + x, sample_at(turn.from, depth, (size_t)at));
        }
    return SVDIMG_OK;
}

svdimg_status turn_upright(picture_job *job)
{
    svdimg_image *image = &job->image;
    picture_turn how = metadata_turn(image);
    TRY(metadata_make_upright(job->context, &image->metadata, how));
    if (!how.moves)
        return SVDIMG_OK;
    plane_turn turn = {image,
                       .to = allocate(image->width * image->height, sample_bytes(image->depth))};
    for (int axis = 0; axis < 2; axis++) {
        ptrdiff_t step = axis == 0 ? 1 : (ptrdiff_t)how.sides[0];
        turn.origin += how.mirrors[axis] ? ((ptrdiff_t)how.sides[axis] - 1) * step : 0;
        turn.steps[axis ^ how.transposes] = how.mirrors[axis] ? -step : step;
    }
    image->width = how.sides[how.transposes];
    image->height = how.sides[!how.transposes];
    svdimg_status status = turn.to ? SVDIMG_OK : FAIL_MEMORY(job->context);
    /* Each plane is turned into the memory that the one before it has left. */
    for (int c = 0; c < plane_count(image) && status == SVDIMG_OK; c++) {
        void **plane = c < image->channels ? &image->planes[c] : &image->alpha;
        turn.from = *plane;
        status =
            parallel_for(job->context, divide_up(image->height, TILE_SIDE), 0, turn_strip, &turn);
        *plane = turn.to;
        turn.to = turn.from;
    }
    release(turn.to);
    return status;
}
