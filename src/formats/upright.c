/* Turning pixels by an EXIF orientation. */
#include "formats/pictures.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "formats/metadata/metadata.h"
#include "formats/samples.h"
#include "formats/strips.h"

typedef struct {
    const svdimg_image *stored;
    picture_turn how;
    strip_plan strips; /* of the upright picture */
    uint8_t *from, *to;
} turning;

/* A plane from the sample in that row and column on, with the rows counted from the bottom if
 * `upwards`. */
static sample_rows rows_from(uint8_t *plane, size_t width, size_t height, int depth, bool upwards,
                             size_t row, size_t column)
{
    ptrdiff_t stride = (ptrdiff_t)(width * sample_bytes(depth));
    size_t first = (upwards ? height - 1 - row : row) * width + column;
    return (sample_rows){plane + first * sample_bytes(depth), upwards ? -stride : stride};
}

static sample_rows stored_rows(const turning *turn, size_t row, size_t column)
{
    const svdimg_image *image = turn->stored;
    return rows_from(turn->from, image->width, image->height, image->depth, turn->how.mirrors[1],
                     row, column);
}

static svdimg_status transpose_strip(void *job, size_t index, void *scratch)
{
    (void)scratch;
    const turning *turn = job;
    const svdimg_image *image = turn->stored;
    strip_span columns = strip_at(turn->strips, index);
    for (size_t y = 0; y < image->height; y += TILE_SIDE) {
        sample_rows from = stored_rows(turn, y, columns.top);
        sample_rows to = rows_from(turn->to, image->height, image->width, image->depth,
                                   turn->how.mirrors[0], columns.top, y);
        size_t rows = min_size(TILE_SIDE, image->height - y);
        SIMD_CALL(transpose_tile)(from, rows, columns.end - columns.top, image->depth, to);
    }
    return SVDIMG_OK;
}

static svdimg_status mirror_strip(void *job, size_t index, void *scratch)
{
    (void)scratch;
    const turning *turn = job;
    const svdimg_image *image = turn->stored;
    strip_span strip = strip_at(turn->strips, index);
    for (size_t y = strip.top; y < strip.end; y++) {
        void *from = stored_rows(turn, y, 0).first, *to = plane_row(image, turn->to, y);
        if (turn->how.mirrors[0])
            SIMD_CALL(reverse_samples)(from, image->width, image->depth, to);
        else
            memcpy(to, from, image->width * sample_bytes(image->depth));
    }
    return SVDIMG_OK;
}

/* Each plane is turned into the memory that the one before it has left. */
static svdimg_status turn_pixels(svdimg_context *context, svdimg_image *image, picture_turn how)
{
    bool transposes = how.transposes;
    size_t width = transposes ? image->height : image->width;
    size_t height = transposes ? image->width : image->height;
    turning turn = {image, how, plan_strips(height, TILE_SIDE), NULL,
                    allocate(width * height, sample_bytes(image->depth))};
    svdimg_status status = turn.to ? SVDIMG_OK : FAIL_MEMORY(context);
    for (int c = 0; c < plane_count(image) && status == SVDIMG_OK; c++) {
        void **plane = c < image->channels ? &image->planes[c] : &image->alpha;
        turn.from = *plane;
        status = parallel_for(context, turn.strips.count, 0,
                              transposes ? transpose_strip : mirror_strip, &turn);
        *plane = turn.to;
        turn.to = turn.from;
    }
    release(turn.to);
    image->width = width;
    image->height = height;
    return status;
}

svdimg_status turn_upright(svdimg_context *context, svdimg_image *image)
{
    picture_turn turn = metadata_turn(image);
    TRY(metadata_make_upright(context, &image->metadata, turn));
    return turn.moves ? turn_pixels(context, image, turn) : SVDIMG_OK;
}
