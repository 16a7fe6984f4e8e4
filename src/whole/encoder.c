#include "whole/encoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "whole/layer_coder.h"

#include <math.h>

enum { FIRST_RANK = 48, FIRST_CHROMA_RANK = 16, STRIP_ROWS = 32 };

typedef struct {
    layer_coder coder;
    plane_shape shape;
    /* Planes are held times this scale as 16-bit integers, which take half the memory of floats. */
    float scale;
    int16_t *planes[SVDIMG_MAX_CHANNELS];
    truncation solved[SVDIMG_MAX_CHANNELS];
    kept_layers kept;
} whole_encoder;

static svdimg_status read_strip(void *argument, size_t index, void *scratch)
{
    const whole_encoder *encoder = argument;
    const plane_source *source = encoder->coder.source;
    size_t width = encoder->shape.width, top = index * STRIP_ROWS;
    float *first = scratch, *rows[] = {first, first + width, first + 2 * width};
    for (size_t y = top; y < min_size(top + STRIP_ROWS, encoder->shape.height); y++) {
        source->read_row(source->self, y, rows);
        for (size_t p = 0; p < encoder->shape.count; p++) {
            int16_t *plane = encoder->planes[p] + y * width;
            for (size_t x = 0; x < width; x++)
                plane[x] = (int16_t)(rows[p][x] * encoder->scale + copysignf(0.5f, rows[p][x]));
        }
    }
    return SVDIMG_OK;
}

static svdimg_status solve_plane(whole_encoder *encoder, size_t p, size_t rank)
{
    matrix_view matrix = matrix_of(encoder->planes[p], SVDIMG_ENTRIES_INT16, encoder->shape.height,
                                   encoder->shape.width);
    matrix_set set = matrix_set_of(&matrix, 1);
    truncation_free(&encoder->solved[p]);
    rank_goal goal = {.rank = lanczos_suits(&matrix, rank) ? rank : short_side(&matrix)};
    TRY(truncated_svd(encoder->coder.context, &set, goal, &encoder->solved[p]));
    return layer_coder_adopt(&encoder->coder, p, &encoder->solved[p], 1 / encoder->scale);
}

/* Solves a plane further while nearly all the layers that it has are worth keeping. */
static svdimg_status choose_rank(whole_encoder *encoder, size_t p, double step)
{
    const truncation *solved = &encoder->solved[p];
    for (;;) {
        size_t rank = layer_coder_worthwhile(&encoder->coder, p, step), known = solved->rank;
        encoder->kept.ranks[p] = rank;
        encoder->kept.dropped[p] = solved->tails[0][rank] / pow(encoder->scale, 2);
        if (rank + 2 < known || known == min_size(encoder->shape.width, encoder->shape.height))
            return SVDIMG_OK;
        /* The slower the spectrum falls, the further to go. */
        double layers_left = solved->tails[0][known] / pow(solved->sigma[0][known - 1], 2);
        double more = fmin(fmax(3 * layers_left, (double)known), SVDIMG_MAX_SIDE);
        TRY(solve_plane(encoder, p, known + (size_t)more));
    }
}

static svdimg_status quantise(plane_coder *self, double step, bool choices_held, kept_layers *kept)
{
    whole_encoder *encoder = (whole_encoder *)self;
    for (size_t p = 0; p < encoder->shape.count && !choices_held; p++)
        TRY(choose_rank(encoder, p, step));
    *kept = encoder->kept;
    double added;
    return layer_coder_quantise(&encoder->coder, kept->ranks, step, &added);
}

static void destroy(plane_coder *self)
{
    whole_encoder *encoder = (whole_encoder *)self;
    for (size_t p = 0; p < SVDIMG_MAX_CHANNELS; p++) {
        release(encoder->planes[p]);
        truncation_free(&encoder->solved[p]);
    }
    layer_coder_free(&encoder->coder);
    release(encoder);
}

svdimg_status whole_coder_create(svdimg_context *context, const plane_source *source,
                                 bool as_colour, plane_coder **coder)
{
    whole_encoder *encoder = allocate(1, sizeof *encoder);
    if (!(*coder = (plane_coder *)encoder))
        return FAIL_MEMORY(context);
    plane_shape shape = source->shape;
    *encoder = (whole_encoder){layer_coder_start(context, source, as_colour), .shape = shape,
                               .scale = (float)(0x1p14 / (source->peak + 1))};
    (*coder)->quantise = quantise;
    (*coder)->destroy = destroy;
    for (size_t p = 0; p < shape.count; p++)
        if (!(encoder->planes[p] = allocate(shape.width * shape.height, sizeof(int16_t))))
            return FAIL_MEMORY(context);
    TRY(parallel_for(context, divide_up(shape.height, STRIP_ROWS),
                     SVDIMG_MAX_CHANNELS * shape.width * sizeof(float), read_strip, encoder));
    for (size_t p = 0; p < shape.count; p++)
        TRY(solve_plane(encoder, p, p ? FIRST_CHROMA_RANK : FIRST_RANK));
    return SVDIMG_OK;
}
